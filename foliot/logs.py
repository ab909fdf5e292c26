"""Log set-up, and quoting that keeps users' text on its own line."""

import logging
import time

_MAX_QUOTED = 200


def configure() -> None:
    """Send Foliot's log to standard error, unless the host program has arranged otherwise."""
    logger = logging.getLogger("foliot")
    if logger.hasHandlers():
        return
    formatter = logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%SZ")
    formatter.converter = time.gmtime
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)


def quoted(text: str) -> str:
    """Users' text for a log line or a message: in quotes, shortened, with controls escaped."""
    return repr(text if len(text) <= _MAX_QUOTED else text[:_MAX_QUOTED] + "…")

"""The log's two formats, and quoting that keeps users' text on its own line."""

import json
import logging
import re
from contextvars import ContextVar
from datetime import UTC, datetime

from foliot.common.link_tokens import masked

FORMATS = ("text", "json")
LEVELS = ("debug", "info", "warning", "error")

_EXTRA_FIELDS = ("app", "workflow", "run_id", "step", "index")
"""What a line may be given as `extra`."""
_MAX_QUOTED = 200
_BARE_VALUE = re.compile(r"[A-Za-z0-9_.:=-]{1,200}")

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
"""Of the request that this greenlet is handling."""


class _Formatter(logging.Formatter):
    as_json = False

    def format(self, record: logging.LogRecord) -> str:
        return masked(self._line(record))

    def _line(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        time, message = moment.replace("+00:00", "Z"), record.getMessage()
        known = {"request_id": request_id.get()} | {n: vars(record).get(n) for n in _EXTRA_FIELDS}
        fields = {name: value for name, value in known.items() if value is not None}
        trace = self.formatException(record.exc_info) if record.exc_info else ""
        if self.as_json:
            line = {"time": time, "level": record.levelname, "message": message, **fields}
            return json.dumps(line | {"exception": trace} if trace else line, default=str)
        pairs = [f"{name}={_as_value(str(value))}" for name, value in fields.items()]
        head = " ".join([time, record.levelname, message, *pairs])
        # Indented, so that an exception's text cannot pass for a line of its own.
        return "\n  ".join(map(_printable, [head, *trace.splitlines()]))


FORMATTER = _Formatter()


def configure() -> None:
    """Send Foliot's log to standard error, unless the host program has arranged otherwise."""
    logger = logging.getLogger("foliot")
    if logger.hasHandlers():
        return
    handler = logging.StreamHandler()
    handler.setFormatter(FORMATTER)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    if logging.lastResort:  # Where a plugin's own logger writes.
        logging.lastResort.setFormatter(FORMATTER)


def choose(log_format: str, level: str) -> None:
    configure()
    FORMATTER.as_json = log_format == "json"
    logging.getLogger("foliot").setLevel(level.upper())


def quoted(text: str) -> str:
    """Users' text for a log line or a message: in quotes, shortened, with controls escaped."""
    text = masked(text[: 2 * _MAX_QUOTED])
    return repr(text if len(text) <= _MAX_QUOTED else text[:_MAX_QUOTED] + "…")


def _as_value(text: str) -> str:
    return text if _BARE_VALUE.fullmatch(text) else quoted(text)


def _printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)

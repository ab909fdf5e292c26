"""What a plugin's `Reply` must be, before it goes to a sender."""

import re
from collections.abc import Mapping

from foliot.plugin import Reply

# The server frames the reply, and keeps it from acting on the origin that the console shares.
_RESERVED = re.compile(
    r"connection|keep-alive|trailer|transfer-encoding|upgrade|date|server|content-(length|type)"
    r"|set-cookie2?|clear-site-data|content-security-policy|x-content-type-options",
    re.IGNORECASE,
)
_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_VALUE = re.compile(r"[ -~]*")


def reply_problem(reply: object, *, success_only: bool) -> str | None:
    """As the end of "it answered with ...". It quotes nothing that a sender may have chosen."""
    if not isinstance(reply, Reply) or not isinstance(reply.body, bytes):
        return "no Reply of bytes"
    if reply.status not in range(200, 300 if success_only else 600):
        return f"a status that is not {'2xx' if success_only else 'from 200 to 599'}"
    if reply.status == 204 and reply.body:
        return "a body under status 204"
    if not isinstance(reply.headers, Mapping):
        return "headers that are not a mapping"
    for name, value in [("Type", reply.content_type), *reply.headers.items()]:
        if not (_fits(_NAME, name) and _fits(_VALUE, value)):
            return "a header that is not ASCII text on one line"
        if _RESERVED.fullmatch(name):
            return f"the header {name}, which is not a plugin's to send"
    return None


def _fits(pattern: re.Pattern[str], text: object) -> bool:
    return isinstance(text, str) and bool(pattern.fullmatch(text))

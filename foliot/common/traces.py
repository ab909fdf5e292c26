"""W3C trace context: which trace a run belongs to, and what its tasks are told of it."""

import hashlib
import re
from typing import NamedTuple

HEADER = "traceparent"
_FORMAT = re.compile(r"([0-9a-f]{2})-([0-9a-f]{32})-([0-9a-f]{16})-([0-9a-f]{2})(-.*)?")


class Context(NamedTuple):
    trace_id: str
    span_id: str
    flags: str

    @classmethod
    def of(cls, traceparent: str) -> "Context":
        return cls(*traceparent.split("-")[1:4])

    @property
    def is_sampled(self) -> bool:
        return bool(int(self.flags, 16) & 1)

    def __str__(self) -> str:
        return f"00-{self.trace_id}-{self.span_id}-{self.flags}"


def accepted(header: str | None) -> str | None:
    """The header in version 00. One that is not valid is ignored, as the standard asks."""
    match = _FORMAT.fullmatch(header.strip()) if header else None
    if match is None or match[1] == "ff" or (match[1] == "00" and match[5]):
        return None
    context = Context(match[2], match[3], match[4])
    return str(context) if context.trace_id.strip("0") and context.span_id.strip("0") else None


def span_id(name: str) -> str:
    """Derived, so that any process can name a span that another will export."""
    return hashlib.sha256(name.encode()).hexdigest()[:16]

"""Time is whole milliseconds since the epoch inside Foliot, and RFC 3339 in UTC outside."""

import re
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache

Clock = Callable[[], int]

SECOND = 1000
MINUTE = 60 * SECOND
DAY = 24 * 60 * MINUTE

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)")


def system_clock() -> int:
    return time.time_ns() // 1_000_000


def milliseconds(seconds: float) -> int:
    return round(seconds * SECOND)


def format_time(at: int) -> str:
    return f"{_format_second(at // SECOND)}.{at % SECOND:03}Z"


@lru_cache(256)
def _format_second(second: int) -> str:
    return (_EPOCH + timedelta(seconds=second)).isoformat().removesuffix("+00:00")


def format_optional_time(at: int | None) -> str | None:
    return None if at is None else format_time(at)


def parse_time(text: str) -> int:
    """Raises ValueError unless `text` is an RFC 3339 time with its offset."""
    if not _RFC_3339.fullmatch(text):
        raise ValueError("not an RFC 3339 time")
    try:
        moment = datetime.fromisoformat(text.upper()).astimezone(UTC)
    except OverflowError:
        raise ValueError("out of range") from None
    return (moment - _EPOCH) // timedelta(milliseconds=1)

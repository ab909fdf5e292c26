"""The API's times as a person reads them."""

from datetime import datetime

from foliot.common.clock import DAY, MINUTE, SECOND, parse_time, system_clock

HOUR = 60 * MINUTE
UNITS = {"d": DAY, "h": HOUR, "m": MINUTE, "s": SECOND}


def duration(milliseconds: int) -> str:
    if milliseconds < SECOND:
        return f"{max(milliseconds, 0)}ms"
    if milliseconds < 10 * SECOND:
        return f"{milliseconds / SECOND:.1f}s"
    parts: list[str] = []
    for unit, size in UNITS.items():
        count, milliseconds = divmod(milliseconds, size)
        if count or parts:
            parts.append(f"{count}{unit}" if count else "")
    return " ".join(parts[:2]).strip()


def between(start: str, end: str | None) -> int:
    """With no end, until now."""
    return (parse_time(end) if end else system_clock()) - parse_time(start)


def relative(time: str) -> str:
    passed = between(time, None)
    size = duration(abs(passed)) if abs(passed) >= 10 * SECOND else f"{abs(passed) // SECOND}s"
    return f"{size} ago" if passed >= 0 else f"in {size}"


def local(time: str, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    try:
        return datetime.fromisoformat(time).astimezone().strftime(form)
    except (OverflowError, ValueError):  # A sleep until the last day of the year 9999.
        return time


def moment(time: str | None) -> str | None:
    return time and f"{local(time, '%Y-%m-%d %H:%M:%S %Z')} ({relative(time)})"

"""Users' values inside a message: on one line, and short."""

from foliot.common import jsontext
from foliot.common.jsontext import Json

_MAX_SHOWN = 120


def one_line(text: str, limit: int = _MAX_SHOWN) -> str:
    escaped = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:limit])
    return escaped if len(text) <= limit else f"{escaped}…"


def as_json(value: Json) -> str:
    return one_line(jsontext.dump(value))

"""Paths such as `body.items.0.sku` or `body["app.name"]`, which name a value in a JSON tree."""

import json
import re
from dataclasses import dataclass
from enum import Enum
from typing import Final

from foliot.common.jsontext import Json


class Missing(Enum):
    MISSING = "missing"


MISSING: Final = Missing.MISSING
"""What a path gives when it leads nowhere. Not None, because null is a value."""

_BARE = r"[^.\[\]\s](?:[^.\[\]]*[^.\[\]\s])?"
_SEGMENT = re.compile(
    rf"""\.(?P<bare>{_BARE})
      | \[ (?: (?P<index>[0-9]+) | (?P<json>"(?:[^"\\]|\\.)*") | '(?P<literal>[^']*)' ) \]""",
    re.VERBOSE,
)
_INDEX = re.compile(r"[0-9]{1,18}")


class InvalidPath(ValueError):
    """Says where the text stops being a path."""


@dataclass(frozen=True)
class Path:
    text: str
    segments: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Path":
        segments = _split(text)
        if segments[0] == "headers" and len(segments) > 1:
            # Headers do not nest, so any further dots are part of the name.
            return cls(text.lower(), ("headers", ".".join(segments[1:]).lower()))
        return cls(text, segments)

    @classmethod
    def header(cls, name: str) -> "Path":
        return cls(f"headers.{name.lower()}", ("headers", name.lower()))

    def resolve(self, root: Json) -> Json | Missing:
        value = root
        for segment in self.segments:
            if isinstance(value, dict):
                value = value.get(segment, MISSING)
            elif isinstance(value, list) and _INDEX.fullmatch(segment):
                value = value[int(segment)] if int(segment) < len(value) else MISSING
            else:
                return MISSING
        return value


def _split(text: str) -> tuple[str, ...]:
    if not text.isprintable():
        raise InvalidPath("it holds an invisible character")
    dotted = f".{text}"
    segments = []
    position = 0
    while position < len(dotted):
        fault = f"expected a key at character {max(position, 1)}"
        match = _SEGMENT.match(dotted, position)
        if match is None:
            raise InvalidPath(fault)
        try:
            segments.append(_key(match))
        except ValueError:
            raise InvalidPath(fault) from None
        position = match.end()
    return tuple(segments)


def _key(match: re.Match[str]) -> str:
    if match["json"]:
        return str(json.loads(match["json"]))
    return match["bare"] or match["index"] or match["literal"]

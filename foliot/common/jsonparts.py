"""Stored JSON, taken apart and put together as text.

Parsing a value makes an object of every number and string in it. Splitting it only finds where its
members begin and end, at a small fraction of the time and memory.
"""

import msgspec

from foliot.common.jsontext import Json, load

Part = msgspec.Raw
"""One JSON value, as text in UTF-8."""

Members = dict[str, Part] | list[Part]

_DECODERS: dict[bytes, msgspec.json.Decoder[Json]] = {
    b"{": msgspec.json.Decoder(dict[str, Part]),
    b"[": msgspec.json.Decoder(list[Part]),
}
_NULL = Part(b"null")


def part_of(text: str) -> Part:
    """`text` is as `jsontext.dump` writes it: valid, and with no space around it."""
    return Part(text.encode())


def text_of(part: Part) -> str:
    return str(part, "utf-8")


def split(part: Part) -> Members | None:
    """One level deep. None unless it is an object or a list."""
    decoder = _DECODERS.get(_first_byte(part))
    members: Members | None = decoder.decode(part) if decoder else None
    return members


def is_container(part: Part) -> bool:
    return _first_byte(part) in _DECODERS


def outline(part: Part) -> Json:
    """The value, but that an object or a list comes back empty."""
    if is_container(part):
        return {} if _first_byte(part) == b"{" else []
    return load(text_of(part))


def encode(value: Json) -> bytes:
    """Plain values and parts, in any mixture."""
    return msgspec.json.encode(value)


def merge_patch(target: Part, patch: Part) -> Json:
    """A JSON Merge Patch (RFC 7396), for `encode`. What the patch does not reach is not split."""
    if _first_byte(patch) != b"{":
        return patch
    merged: dict[str, Json] = _members_of_object(target)
    for key, value in _members_of_object(patch).items():
        if value == _NULL:
            merged.pop(key, None)
        else:
            merged[key] = merge_patch(merged.get(key, _NULL), value)
    return merged


def _members_of_object(part: Part) -> dict[str, Part]:
    members = split(part) if _first_byte(part) == b"{" else None
    return members if isinstance(members, dict) else {}


def _first_byte(part: Part) -> bytes:
    return bytes(memoryview(part)[:1])

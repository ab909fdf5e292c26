"""Reading a document that may have faults, passing over the parts that the rules refuse."""

from collections.abc import Iterator

from foliot.common.jsontext import Json
from foliot.workflows.loading.faults import Location
from foliot.workflows.model.paths import InvalidPath, Path


def as_map(value: Json) -> dict[str, Json]:
    return value if isinstance(value, dict) else {}


def as_list(value: Json) -> list[Json]:
    """Wherever the file takes a list, one item may stand alone."""
    return value if isinstance(value, list) else [value]


def items_at(value: Json, at: Location) -> Iterator[tuple[Location, Json]]:
    """Each item of a list, or the one that stands alone, with its location."""
    if isinstance(value, list):
        yield from (((*at, index), item) for index, item in enumerate(value))
    else:
        yield at, value


def segments_of(value: Json) -> tuple[str, ...]:
    try:
        return Path.parse(value).segments if isinstance(value, str) else ()
    except InvalidPath:
        return ()

"""Python's values as JSON, and JSON as the types that annotations name."""

import json
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import lru_cache, partial
from pathlib import PurePath
from typing import Any

import msgspec

from foliot_sdk import models

NOT_JSON = (TypeError, ValueError, RecursionError)
"""What the functions here raise for a value that they refuse."""

Reader = Callable[[Any], Any]

_BASES = (str, int, float)


def dumps(value: Any, write_model: Callable[[Any], Any] = models.with_aliases) -> str:
    """msgspec knows the types. `json` writes them, since it refuses a NaN and msgspec does not."""
    hook = partial(_unknown_to_msgspec, write_model)
    return _ENCODER.encode(msgspec.to_builtins(value, builtin_types=(datetime,), enc_hook=hook))


def as_json(value: Any) -> Any:
    """What a reader of its JSON would get."""
    return json.loads(dumps(value))


def time_text(time: datetime) -> str:
    if time.utcoffset() is None:
        raise ValueError(
            f"the time {time.isoformat()} has no zone. Give it one, as datetime.now(UTC) does"
        )
    return time.isoformat()


_ENCODER = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=time_text
)


def reader(annotation: Any, *, by_name: bool = False) -> Reader:
    """Raises TypeError if JSON cannot be read as that type. A reader raises ValueError.

    With `by_name`, a model's field is found under its own name as well as its alias.
    """
    try:
        hash(annotation)
    except TypeError:
        return _reader.__wrapped__(annotation, by_name)
    return _reader(annotation, by_name)


@lru_cache(maxsize=1024)
def _reader(annotation: Any, by_name: bool) -> Reader:
    if models.is_named_in(annotation):
        decode = models.decoder(annotation, by_name)
    else:
        decode = msgspec.json.Decoder(annotation, dec_hook=partial(_rebuilt, by_name)).decode
    return lambda value: decode(msgspec.json.encode(value))


def _unknown_to_msgspec(write_model: Callable[[Any], Any], value: Any) -> Any:
    if models.is_model(type(value)):
        _check_zones(value.model_dump())
        return write_model(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, datetime):
        return time_text(value)
    if isinstance(value, _BASES):  # A subclass, as of a library's own numbers or safe strings.
        return json.loads(json.dumps(value))
    raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")


def _check_zones(value: Any) -> None:
    if isinstance(value, datetime):
        time_text(value)
    elif isinstance(value, dict | list | tuple | set | frozenset):
        for member in value.values() if isinstance(value, dict) else value:
            _check_zones(member)


def _rebuilt(by_name: bool, kind: Any, value: Any) -> Any:
    if models.is_model(kind):
        return _reader(kind, by_name)(value)
    if isinstance(kind, type) and issubclass(kind, (PurePath, *_BASES)):
        return kind(value)
    raise ValueError(f"a {getattr(kind, '__name__', kind)} cannot be made from JSON")

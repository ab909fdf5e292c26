"""Python's values as JSON, and JSON as the types that annotations name."""

import json
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import lru_cache, partial
from pathlib import PurePath
from typing import Any, get_args

import msgspec

NOT_JSON = (TypeError, ValueError, RecursionError)
"""What the functions here raise for a value that they refuse."""

Reader = Callable[[Any], Any]

_BASES = (str, int, float)


def dumps(value: Any) -> str:
    """msgspec knows the types. `json` writes them, since it refuses a NaN and msgspec does not."""
    plain = msgspec.to_builtins(value, builtin_types=(datetime,), enc_hook=_unknown_to_msgspec)
    return _ENCODER.encode(plain)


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


def reader(annotation: Any) -> Reader:
    """Raises TypeError if JSON cannot be read as that type. A reader raises ValueError."""
    try:
        hash(annotation)
    except TypeError:
        return _reader.__wrapped__(annotation)
    return _reader(annotation)


@lru_cache(maxsize=1024)
def _reader(annotation: Any) -> Reader:
    decode: Callable[[bytes], Any]
    if _names_a_model(annotation):
        from pydantic import TypeAdapter

        decode = TypeAdapter(annotation).validate_json
        decode = partial(_without_the_input, decode)
    else:
        decode = msgspec.json.Decoder(annotation, dec_hook=_rebuilt).decode
    return lambda value: decode(msgspec.json.encode(value))


def _without_the_input(validate: Callable[[bytes], Any], text: bytes) -> Any:
    """pydantic's own message quotes the values, and runs over many lines."""
    from pydantic import ValidationError

    try:
        return validate(text)
    except ValidationError as error:
        problems = (
            f"{e['msg']} - at `{'.'.join(map(str, ('$', *e['loc'])))}`" for e in error.errors()
        )
        raise ValueError("; ".join(problems)) from None


def _is_model(kind: Any) -> bool:
    return hasattr(kind, "model_validate_json")


def _names_a_model(annotation: Any) -> bool:
    return _is_model(annotation) or any(map(_names_a_model, get_args(annotation)))


def _unknown_to_msgspec(value: Any) -> Any:
    if _is_model(type(value)):
        _check_zones(value.model_dump())
        return value.model_dump(mode="json", by_alias=True)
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


def _rebuilt(kind: Any, value: Any) -> Any:
    if _is_model(kind):
        return _without_the_input(kind.model_validate_json, msgspec.json.encode(value))
    if isinstance(kind, type) and issubclass(kind, (PurePath, *_BASES)):
        return kind(value)
    raise ValueError(f"a {getattr(kind, '__name__', kind)} cannot be made from JSON")

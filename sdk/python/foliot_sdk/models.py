"""pydantic's models. The SDK does not depend on it, and imports it only once it has met one."""

import dataclasses
import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, get_args


def is_model(kind: Any) -> bool:
    return hasattr(kind, "model_validate_json")


def is_named_in(annotation: Any) -> bool:
    return is_model(annotation) or any(map(is_named_in, get_args(annotation)))


def with_aliases(model: Any) -> Any:
    return model.model_dump(mode="json", by_alias=True)


def by_field_name(model: Any) -> Any:
    return model.model_dump(mode="json", by_alias=False, round_trip=True)


def decoder(annotation: Any, by_name: bool) -> Callable[[bytes], Any]:
    """With `by_name`, a field is found under its own name as well as its alias."""
    from pydantic import TypeAdapter, ValidationError

    validate = TypeAdapter(annotation).validate_json
    if by_name and "by_name" in inspect.signature(validate).parameters:  # From pydantic 2.11.
        validate = partial(validate, by_alias=True, by_name=True)

    def decode(text: bytes) -> Any:
        try:
            return validate(text)
        except ValidationError as error:
            # pydantic's own message quotes the values, and runs over many lines.
            problems = (
                f"{e['msg']} - at `{'.'.join(map(str, ('$', *e['loc'])))}`" for e in error.errors()
            )
            raise ValueError("; ".join(problems)) from None

    return decode


def secrets_in(value: Any, place: str) -> Iterator[str]:
    """The places of a `SecretStr` and its like, which are written as asterisks."""
    if hasattr(type(value), "get_secret_value"):
        yield place
    for name, member in _members(value) or ():
        yield from secrets_in(member, f"{place}.{name}")


def differences(given: Any, back: Any, place: str) -> Iterator[str]:
    """The places where `back` is neither `given` nor its plain JSON, as a field of `Any` is."""
    ours, theirs = _members(given), _members(back)
    if is_model(type(given)) and is_model(type(back)) and not isinstance(back, type(given)):
        yield place
    elif ours is not None and theirs is not None and len(ours) == len(theirs):
        for (name, member), (_, other) in zip(ours, theirs, strict=True):
            yield from differences(member, other, f"{place}.{name}")
    elif (given == back) is not True and _plain(given) != _plain(back):
        yield place


def _members(value: Any) -> list[tuple[Any, Any]] | None:
    if is_model(type(value)):
        named = [(name, getattr(value, name, None)) for name in type(value).model_fields]
        return [*named, *(value.model_extra or {}).items()]
    if dataclasses.is_dataclass(type(value)):
        return [(field.name, getattr(value, field.name)) for field in dataclasses.fields(value)]
    if isinstance(value, Mapping):
        return list(value.items())
    return list(enumerate(value)) if isinstance(value, list | tuple) else None


def _plain(value: Any) -> Any:
    """Objects of a type that only their model can write are taken to be alike."""
    from pydantic_core import to_jsonable_python

    return to_jsonable_python(value, bytes_mode="base64", fallback=lambda it: type(it).__name__)

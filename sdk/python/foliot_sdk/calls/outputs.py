"""A run's output as it is recorded, which must read back as what its function returned."""

import json
from collections.abc import Callable
from typing import Any

from foliot_sdk import models, values

_MAX_BYTES = 1024 * 1024


class Unfit(Exception):
    """Its text goes on from "the output of the call", and ends with the remedy."""


def recorded(output: Any, read: values.Reader) -> Any:
    """As plain JSON. Raises `Unfit`."""
    try:
        text, given = _written(output, models.with_aliases)
        _refuse_secrets(given)
        if given and not _suits(given, _models_read(text, read)):
            text = _by_field_name(output, read) or text
    except values.NOT_JSON as error:
        raise Unfit(f"is not JSON: {error}. Return only what the step needs of it.") from None
    if len(text) > _MAX_BYTES:
        raise Unfit(
            f"is {len(text):,} bytes, over the limit of 1 MiB. "
            "Store it elsewhere, and return where it is."
        )
    return json.loads(text)


def _written(output: Any, write_model: Callable[[Any], Any]) -> tuple[bytes, list[Any]]:
    """Its JSON, and the pydantic models in it."""
    found: list[Any] = []

    def write(model: Any) -> Any:
        found.append(model)
        return write_model(model)

    return values.dumps(output, write).encode(), found


def _models_read(text: bytes, read: values.Reader) -> list[Any] | None:
    """None if the return type refuses it."""
    try:
        return _written(read(json.loads(text)), lambda _: None)[1]
    except Exception:  # A validator may raise anything, and the work must not be repeated for it.
        return None


def _suits(given: list[Any], back: list[Any] | None) -> bool:
    """Whether the same models came back, or none because the return type asks for none."""
    if not back:
        return back is not None
    return len(given) == len(back) and not _first_change(given, back)


def _by_field_name(output: Any, read: values.Reader) -> bytes | None:
    """For a model that cannot read what it writes, as with one alias for each direction."""
    text, given = _written(output, models.by_field_name)
    back = _models_read(text, read)
    if back is None:
        # The step fails when it reads this, but the work is recorded and need not be done again.
        return None
    if len(given) == len(back) and (place := _first_change(given, back)):
        raise Unfit(
            f"does not read back from JSON as it was, at {place}. Look for an excluded field, "
            "a validator that changes its value, or a class that the annotation does not name."
        )
    return text


def _first_change(given: list[Any], back: list[Any]) -> str | None:
    for model, twin in zip(given, back, strict=True):
        place = next(models.differences(model, twin, type(model).__name__), None)
        if place and model not in back:  # A set may come back in another order.
            return place
    return None


def _refuse_secrets(given: list[Any]) -> None:
    for model in given:
        for place in models.secrets_in(model, type(model).__name__):
            raise Unfit(
                f"has a secret in {place}, and whoever can view the run can read an output. "
                "Leave it out, and fetch it inside the call that needs it."
            )

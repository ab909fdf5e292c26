"""A run's output as it is recorded, which must read back as what its function returned."""

import json
from typing import Any

from foliot_sdk import models, values

_MAX_BYTES = 1024 * 1024


class Unfit(Exception):
    """Its text goes on from "the output of the call", and ends with the remedy."""


def recorded(output: Any, read: values.Reader) -> Any:
    """As plain JSON. Raises `Unfit`."""
    try:
        text, given = _written(output)
    except values.NOT_JSON as error:
        raise Unfit(f"is not JSON: {error}. Return only what the step needs of it.") from None
    if len(text) > _MAX_BYTES:
        raise Unfit(
            f"is {len(text):,} bytes, over the limit of 1 MiB. "
            "Store it elsewhere, and return where it is."
        )
    plain = json.loads(text)
    if given:
        _check_models(given, _models_read(plain, read))
    return plain


def _written(output: Any) -> tuple[bytes, list[Any]]:
    """Its JSON, and the pydantic models in it."""
    found: list[Any] = []

    def by_field_name(model: Any) -> Any:
        """A model may write a field under one alias and read it from another."""
        found.append(model)
        return model.model_dump(mode="json", by_alias=False, round_trip=True)

    return values.dumps(output, by_field_name).encode(), found


def _models_read(plain: Any, read: values.Reader) -> list[Any]:
    try:
        return _written(read(plain))[1]
    except values.NOT_JSON:
        # The step fails when it reads this, but the work is recorded and need not be done again.
        return []


def _check_models(given: list[Any], back: list[Any]) -> None:
    for model in given:
        for place in models.secrets_in(model, type(model).__name__):
            raise Unfit(
                f"has a secret in {place}, and whoever can view the run can read an output. "
                "Leave it out, and fetch it inside the call that needs it."
            )
    if len(given) != len(back):  # The return type asks for something else, such as plain JSON.
        return
    for model, twin in zip(given, back, strict=True):
        for place in models.differences(model, twin, type(model).__name__):
            if model not in back:  # A set may come back in another order.
                raise Unfit(
                    f"does not read back from JSON as it was, at {place}. Look for an excluded "
                    "field, a validator that changes its value, or a class that the annotation "
                    "does not name."
                )

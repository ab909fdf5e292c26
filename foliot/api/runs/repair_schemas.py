"""The arguments of each thing that can be done to a run, named as `Control` names them."""

from typing import Any

from marshmallow import ValidationError, fields

from foliot.api.base.schemas import (
    LARGEST_NUMBER,
    ApiSchema,
    Flag,
    any_json,
    idempotency_key,
    text,
    whole_number,
)
from foliot.common.jsontext import Json


class _VersionChoice(fields.Field[int | str]):
    def __init__(self) -> None:
        choices = [{"type": "integer", "minimum": 1}, {"const": "latest"}, {"type": "null"}]
        super().__init__(allow_none=True, metadata={"anyOf": choices})

    def _deserialize(self, value: Json, *_: Any, **__: Any) -> int | str:
        if value == "latest":
            return "latest"
        if type(value) is not int or not 1 <= value <= LARGEST_NUMBER:
            raise ValidationError('Must be a version number, or "latest".')
        return value


class NoArguments(ApiSchema):
    pass


class PurgeArguments(ApiSchema):
    deliveries = Flag()


class RedriveArguments(ApiSchema):
    version = _VersionChoice()


class RewindArguments(ApiSchema):
    step = text(64, required=True)


class SkipArguments(RewindArguments):
    output = any_json()
    index = whole_number(0, allow_none=True)


class EditStateArguments(ApiSchema):
    patch = fields.Dict(required=True)
    state_version = whole_number(0, allow_none=True)


class SignalArguments(ApiSchema):
    payload = any_json()
    idempotency_key = idempotency_key()

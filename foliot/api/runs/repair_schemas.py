"""The arguments of each thing that can be done to a run, named as `Control` names them."""

from typing import Any, get_args

from marshmallow import ValidationError, fields

from foliot.api.base.schemas import (
    LARGEST_NUMBER,
    ApiSchema,
    Flag,
    any_json,
    choice,
    idempotency_key,
    text,
    whole_number,
)
from foliot.api.runs.run_schemas import CallName
from foliot.common.jsontext import Json
from foliot.engine.repairs.preview import WarningCode
from foliot.engine.rules.for_each import MAX_ITEMS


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


class _Items(fields.Field[int | list[int] | str]):
    def __init__(self) -> None:
        one = {"type": "integer", "minimum": 0}
        many = {"type": "array", "items": one, "minItems": 1, "maxItems": MAX_ITEMS}
        choices = [one, many, {"const": "failed"}, {"type": "null"}]
        super().__init__(allow_none=True, metadata={"anyOf": choices})

    def _deserialize(self, value: Json, *_: Any, **__: Any) -> int | list[int] | str:
        indexes = value if isinstance(value, list) else [value]
        are_numbers = all(type(each) is int and 0 <= each <= LARGEST_NUMBER for each in indexes)
        if value != "failed" and not (are_numbers and 0 < len(indexes) <= MAX_ITEMS):
            raise ValidationError('Must be an index, a list of them, or "failed".')
        chosen: int | list[int] | str = value
        return chosen


class NoArguments(ApiSchema):
    pass


class CancelArguments(ApiSchema):
    undo = Flag()


class PurgeArguments(ApiSchema):
    deliveries = Flag()


class RedriveArguments(ApiSchema):
    version = _VersionChoice()
    drop_signals = Flag()


class RewindArguments(ApiSchema):
    step = text(64, required=True)
    index = whole_number(0, allow_none=True)
    call = fields.Nested(CallName, allow_none=True)
    drop_signals = Flag()


class SkipArguments(ApiSchema):
    step = text(64, required=True)
    output = any_json()
    index = _Items()
    call = fields.Nested(CallName, allow_none=True)


class EditStateArguments(ApiSchema):
    patch = fields.Dict(required=True)
    state_version = whole_number(0, allow_none=True)


class SignalArguments(ApiSchema):
    payload = any_json()
    idempotency_key = idempotency_key()


class RepairWarning(ApiSchema):
    code = choice(get_args(WarningCode), required=True)
    message = fields.String(required=True)
    step = fields.String(required=True, allow_none=True)

"""The pieces that every route's schemas are made of."""

import re
from collections.abc import Iterable
from typing import Any

from marshmallow import Schema, ValidationError, fields, validate

from foliot.common.clock import parse_time
from foliot.common.jsontext import Json

MAX_WAIT_SECONDS = 30
LARGEST_NUMBER = 2**31 - 1


class ApiSchema(Schema):
    """Fields are snake_case in Python and camelCase on the wire."""

    def on_bind_field(self, field_name: str, field_obj: fields.Field[Any]) -> None:
        camel_case = re.sub("_([a-z])", lambda letter: letter[1].upper(), field_name)
        field_obj.data_key = field_obj.data_key or camel_case


class Time(fields.Field[int]):
    """RFC 3339, loaded as epoch milliseconds."""

    def __init__(self, **options: Any) -> None:
        super().__init__(metadata={"type": "string", "format": "date-time"}, **options)

    def _deserialize(self, value: Json, *_: Any, **__: Any) -> int:
        try:
            # An unescaped "+" in a query string arrives as a space.
            return parse_time(re.sub(r" (?=\d\d:\d\d$)", "+", value))
        except (TypeError, ValueError):
            raise ValidationError("Must be a time such as 2027-03-01T09:00:00Z.") from None


class Flag(fields.Boolean):
    """In a JSON body, where neither `1` nor `"no"` should pass for a boolean."""

    def _deserialize(self, value: Json, *_: Any, **__: Any) -> bool:
        if not isinstance(value, bool):
            raise ValidationError("Must be true or false.")
        return value


class Seconds(fields.Float):
    """In a JSON body, where text should not pass for a number."""

    def _deserialize(self, value: Json, *args: Any, **options: Any) -> float:
        if isinstance(value, str):
            raise ValidationError("Must be a number.")
        return super()._deserialize(value, *args, **options)


class DisplayName(fields.String):
    def __init__(self, **options: Any) -> None:
        one_line = validate.Regexp(
            r"^[^\x00-\x1f\x7f-\x9f]*\Z", error="Must not hold control characters."
        )
        super().__init__(validate=[validate.Length(1, 200), one_line], **options)

    def _deserialize(self, value: Json, *args: Any, **options: Any) -> str:
        return super()._deserialize(value, *args, **options).strip()


class Email(fields.Email):
    def __init__(self, **options: Any) -> None:
        super().__init__(validate=validate.Length(max=254), **options)

    def _deserialize(self, value: Json, *args: Any, **options: Any) -> str:
        return super()._deserialize(value, *args, **options).strip()


def choice(values: Iterable[str], **options: Any) -> fields.String:
    return fields.String(validate=validate.OneOf(values), **options)


def text(longest: int, shortest: int = 1, **options: Any) -> fields.String:
    return fields.String(validate=validate.Length(shortest, longest), **options)


def whole_number(low: int, high: int = LARGEST_NUMBER, **options: Any) -> fields.Integer:
    return fields.Integer(strict=True, validate=validate.Range(low, high), **options)


def any_json(**options: Any) -> fields.Raw:
    return fields.Raw(allow_none=True, **options)


def optional_reason() -> fields.String:
    return text(1000, 0, load_default=None)


def required_reason() -> fields.String:
    not_blank = validate.Regexp(
        r"[\s\S]*?\S", error="Say why; it is kept in the credential history."
    )
    return fields.String(required=True, validate=[validate.Length(max=1000), not_blank])


def idempotency_key() -> fields.String:
    return text(1000, load_default=None)


class Problem(ApiSchema):
    error = fields.String(required=True)
    message = fields.String(required=True)
    problems = fields.Dict(fields.String(), fields.List(fields.String()), data_key="fields")

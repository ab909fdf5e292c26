"""The keys under `trigger` and what each may hold."""

from marshmallow import INCLUDE, fields, validate

from foliot.common.jsontext import Json
from foliot.workflows.loading.fields import (
    Block,
    Either,
    Typed,
    check_header_name,
    choice,
    one_or_many,
    request_path,
    whole_number,
)


class AuthRules(Block):
    """The other keys are the mode's to judge."""

    class Meta:
        unknown = INCLUDE

    mode = fields.Raw(required=True, allow_none=True)


class FilterConditionRules(Block):
    exactly_one_of = ("header", "path")

    header = fields.String(validate=check_header_name)
    path = request_path()
    value = one_or_many(Typed("string", "number", "boolean"), required=True)


class FilterRules(Block):
    all = fields.List(
        fields.Nested(FilterConditionRules), required=True, validate=validate.Length(1, 8)
    )


class DedupRules(Block):
    id_from = request_path(required=True)
    ttl_minutes = whole_number(1, 10080)
    on_missing_id = choice("skip", "reject")


def is_single_condition(block: Json) -> bool:
    keys = block.keys() if isinstance(block, dict) else set()
    return "all" not in keys and bool(keys & {"header", "path", "value"})


class TriggerRules(Block):
    type = fields.Raw(required=True, validate=validate.Equal("webhook"))
    path = fields.String(
        validate=[
            validate.Length(max=256),
            validate.Regexp(
                r"(/(?!\.\.?(/|\Z))[A-Za-z0-9._~-]+)+\Z",
                error="must be an address such as /orders/paid\nEach part follows a '/', is made "
                "of A-Z, a-z, 0-9, '.', '_', '~' and '-', and is not '.' or '..'.",
            ),
        ]
    )
    auth = fields.Nested(AuthRules, required=True)
    filter = Either(
        is_single_condition, fields.Nested(FilterConditionRules), fields.Nested(FilterRules)
    )
    dedup = Either(lambda value: value is False, Typed("boolean"), fields.Nested(DedupRules))
    params_map = fields.Dict(values=request_path())

"""The keys under `trigger` and what each may hold."""

from marshmallow import INCLUDE, ValidationError, fields, validate

from foliot.common.jsontext import Json
from foliot.workflows.loading.fields import (
    Block,
    Either,
    Typed,
    check_header_name,
    choice,
    labels,
    name,
    one_or_many,
    request_path,
    whole_number,
)
from foliot.workflows.loading.written import as_list
from foliot.workflows.model.trigger import REFUSAL_STATUSES

MAX_FOLLOW_UPS = 32
_A_WEEK = 7 * 24 * 60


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
    ttl_minutes = whole_number(1, _A_WEEK)
    on_missing_id = choice("skip", "reject")


def is_single_condition(block: Json) -> bool:
    keys = block.keys() if isinstance(block, dict) else set()
    return "all" not in keys and bool(keys & {"header", "path", "value"})


def _filter(*, required: bool = False) -> Either:
    single, several = fields.Nested(FilterConditionRules), fields.Nested(FilterRules)
    return Either(is_single_condition, single, several, required=required)


def _media_type(*, parameters: bool) -> fields.String:
    pattern = r"[A-Za-z0-9.+_-]{1,100}/[A-Za-z0-9.+_-]{1,100}" + r"( ?;[ -~]{1,100})?" * parameters
    rule = "must be a media type, such as text/plain" + ", with nothing after it" * (not parameters)
    return fields.String(validate=validate.Regexp(pattern + r"\Z", error=rule))


class FollowUpRules(Block):
    exactly_one_of = ("signal", "cancel")

    filter = _filter(required=True)
    match = labels(request_path(), required=True)
    signal = name()
    cancel = Typed("boolean")
    payload = request_path()
    keep_minutes = whole_number(1, _A_WEEK)

    def check(self, block: dict[str, Json]) -> None:
        if block.get("cancel") is False:
            raise ValidationError({"cancel": ["must be true, or left out"]})
        if "payload" in block and "cancel" in block:
            raise ValidationError({"payload": ["applies only with 'signal'"]})


class ReplyRules(Block):
    status = whole_number(200, 299)
    body = Typed("string", "object")
    content_type = _media_type(parameters=True)

    def check(self, block: dict[str, Json]) -> None:
        if block.get("status") in (204, 205) and block.get("body", "") != "":
            raise ValidationError({"body": [f"must be empty under status {block['status']}"]})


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
    shared = Typed("boolean")
    filter = _filter()
    dedup = Either(lambda value: value is False, Typed("boolean"), fields.Nested(DedupRules))
    params_map = fields.Dict(values=request_path())
    follow_ups = one_or_many(fields.Nested(FollowUpRules))
    reply = fields.Nested(ReplyRules)
    refusal_status = fields.Integer(strict=True, validate=validate.OneOf(REFUSAL_STATUSES))
    media_types = one_or_many(_media_type(parameters=False))
    url_check = Typed("boolean")

    def check(self, block: dict[str, Json]) -> None:
        if len(as_list(block.get("follow_ups"))) > MAX_FOLLOW_UPS:
            raise ValidationError(
                {"follow_ups": [f"must NOT have more than {MAX_FOLLOW_UPS} items"]}
            )

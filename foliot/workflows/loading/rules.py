"""The keys of a workflow file and what each may hold."""

from typing import Any, get_args

from marshmallow import INCLUDE, Schema, ValidationError, fields, validate, validates_schema

from foliot.common.jsontext import Json
from foliot.workflows.loading.checks.schedule import MAX_CRON_LENGTH
from foliot.workflows.loading.fields import (
    ADVICE,
    TEN_YEARS,
    Either,
    Typed,
    check_header_name,
    child_path,
    choice,
    list_path,
    name,
    one_or_many,
    params_path,
    refuse,
    request_path,
    seconds,
    step_path,
    whole_number,
)
from foliot.workflows.model.conditions import OPERATORS
from foliot.workflows.model.workflow import KINDS_BESIDES_TASK, TriggerRule

MAX_STEPS = 1000
_MAX_AT_ONCE = 10_000

# The keys of a task, each with the one other kind of step that takes it, if any does.
TASK_KEYS = {
    "dispatch": None,
    "timeout_seconds": None,
    "heartbeat_seconds": None,
    "limit": None,
    "retry": "signal",
    "for_each": "workflow",
    "max_parallel": "workflow",
}


def _takers(other_kind: str | None) -> str:
    return f"tasks and {other_kind} steps" if other_kind else "tasks"


class _Block(Schema):
    exactly_one_of: tuple[str, ...] = ()

    def check(self, block: dict[str, Json]) -> None:
        """Rules that span several keys. The block is as written, and may have other faults."""

    @validates_schema(pass_original=True, skip_on_field_errors=False)
    def _check_together(self, _: Json, block: Json, **__: Any) -> None:
        if not isinstance(block, dict):
            return
        if self.exactly_one_of and len(block.keys() & self.exactly_one_of) != 1:
            *others, last = map(repr, self.exactly_one_of)
            refuse(f"must have exactly one of {', '.join(others)} or {last}")
        self.check(block)


class ConditionRules(_Block):
    exactly_one_of = OPERATORS

    class Meta:
        include = {"in": fields.List(fields.Raw(allow_none=True), validate=validate.Length(min=1))}  # noqa: RUF012

    path = step_path(required=True)
    eq = fields.Raw(allow_none=True)
    ne = fields.Raw(allow_none=True)
    gt = Typed("number", "string")
    gte = Typed("number", "string")
    lt = Typed("number", "string")
    lte = Typed("number", "string")
    exists = Typed("boolean")


class RetryRules(_Block):
    max_attempts = whole_number(1, 1_000_000)
    backoff = choice("exponential", "fixed")
    base_delay_ms = whole_number(0, TEN_YEARS * 1000)
    max_delay_ms = whole_number(0, TEN_YEARS * 1000)


class SleepRules(_Block):
    exactly_one_of = ("seconds", "until")

    seconds = seconds(zero=True)
    until = step_path()


class WaitRules(_Block):
    signal = one_or_many(name(), required=True)
    fail_on = one_or_many(name())
    timeout_seconds = seconds()
    on_timeout = choice("fail", "continue")

    def check(self, block: dict[str, Json]) -> None:
        if block.get("on_timeout") == "continue" and "timeout_seconds" not in block:
            refuse("must have 'timeout_seconds' for 'on_timeout' to apply")


class SignalRules(_Block):
    workflow = name(required=True)
    key = step_path(required=True)
    payload = step_path()
    name = name(required=True)


class ChildRules(_Block):
    id = name(required=True)
    params_map = fields.Dict(values=child_path())


class LimitRules(_Block):
    name = name()
    concurrency = whole_number(1, _MAX_AT_ONCE)
    per_second = Typed(
        "number",
        validate=validate.Range(
            1 / 86400, 10_000, error="must be from 1/86400 (one a day) to 10000"
        ),
    )

    def check(self, block: dict[str, Json]) -> None:
        if not block.keys() & {"concurrency", "per_second"}:
            refuse("must have 'concurrency', 'per_second' or both")


class StepRules(_Block):
    description = fields.String(allow_none=True)
    depends_on = one_or_many(fields.String())
    trigger_rule = choice(*get_args(TriggerRule))
    when = one_or_many(fields.Nested(ConditionRules))
    dispatch = choice("push", "pull")
    timeout_seconds = seconds()
    heartbeat_seconds = seconds()
    retry = fields.Nested(RetryRules)
    continue_on_error = Typed("boolean")
    sleep = fields.Nested(SleepRules)
    wait = fields.Nested(WaitRules)
    signal = fields.Nested(SignalRules)
    workflow = fields.Nested(ChildRules)
    for_each = list_path()
    max_parallel = whole_number(1, _MAX_AT_ONCE)
    limit = fields.Nested(LimitRules)

    def check(self, block: dict[str, Json]) -> None:
        kinds = [kind for kind in KINDS_BESIDES_TASK if kind in block]
        if len(kinds) > 1:
            refuse(f"must not have both {kinds[0]!r} and {kinds[1]!r}", "Make them two steps.")
        problems = {
            key: [f"applies only to {_takers(also)}, not to a {kind} step"]
            for kind in kinds
            for key, also in TASK_KEYS.items()
            if key in block and kind != also
        }
        if "max_parallel" in block and "for_each" not in block:
            advice = "Remove it." if kinds else "To cap this step over all runs, use 'limit'."
            problems.setdefault("max_parallel", [f"applies only with 'for_each'\n{advice}"])
        if kinds == ["wait"] and "timeout_seconds" in problems:
            problems["timeout_seconds"][0] += "\nMove it under 'wait'."
        if block.get("trigger_rule") == "one_failed" and not block.get("depends_on"):
            problems["trigger_rule"] = ["'one_failed' needs 'depends_on', or the step never runs"]
        if problems:
            raise ValidationError(problems)


class AuthRules(_Block):
    """The other keys are the mode's to judge."""

    class Meta:
        unknown = INCLUDE

    mode = fields.Raw(required=True, allow_none=True)


class FilterConditionRules(_Block):
    exactly_one_of = ("header", "path")

    header = fields.String(validate=check_header_name)
    path = request_path()
    value = one_or_many(Typed("string", "number", "boolean"), required=True)


class FilterRules(_Block):
    all = fields.List(
        fields.Nested(FilterConditionRules), required=True, validate=validate.Length(1, 8)
    )


class DedupRules(_Block):
    id_from = request_path(required=True)
    ttl_minutes = whole_number(1, 10080)
    on_missing_id = choice("skip", "reject")


def is_single_condition(block: Json) -> bool:
    keys = block.keys() if isinstance(block, dict) else set()
    return "all" not in keys and bool(keys & {"header", "path", "value"})


class TriggerRules(_Block):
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


class ScheduleRules(_Block):
    cron = fields.String(
        required=True,
        validate=validate.Length(max=MAX_CRON_LENGTH),
        metadata={ADVICE: "Write five fields in quotes, such as '30 6 * * MON-FRI'."},
    )
    timezone = fields.String(metadata={ADVICE: "Write an IANA name, such as Europe/Berlin."})
    params = Typed("object")
    overlap = choice("skip", "allow")


class ConcurrencyRules(_Block):
    key = params_path()
    limit = whole_number(1, _MAX_AT_ONCE)
    queue = choice("all", "latest")


class WorkflowRules(_Block):
    id = name(required=True)
    description = fields.String(allow_none=True)
    params_schema = Typed("object", "boolean")
    key = params_path()
    trigger = fields.Nested(TriggerRules)
    schedule = fields.Nested(ScheduleRules)
    concurrency = fields.Nested(ConcurrencyRules)
    steps = fields.Dict(
        keys=name(),
        values=fields.Nested(StepRules, allow_none=True),
        required=True,
        validate=validate.Length(min=1),
    )

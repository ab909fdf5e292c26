"""The keys of a workflow file and what each may hold."""

from typing import get_args

from marshmallow import ValidationError, fields, validate

from foliot.common.jsontext import Json
from foliot.workflows.kinds.table import BLOCKS
from foliot.workflows.loading.checks.schedule import MAX_CRON_LENGTH
from foliot.workflows.loading.fields import (
    ADVICE,
    TEN_YEARS,
    Block,
    Typed,
    choice,
    key_paths,
    labels,
    list_path,
    name,
    one_or_many,
    output_path,
    params_or_item_path,
    params_path,
    refuse,
    seconds,
    step_path,
    whole_number,
)
from foliot.workflows.loading.trigger_keys import TriggerRules
from foliot.workflows.model.conditions import OPERATORS
from foliot.workflows.model.workflow import TriggerRule

MAX_STEPS = 1000
_MAX_AT_ONCE = 10_000

TASK_KEYS = (
    "dispatch",
    "timeout_seconds",
    "heartbeat_seconds",
    "limit",
    "retry",
    "for_each",
    "max_parallel",
    "signals",
    "undoes",
)
"""Another kind of step may have only those that it lists in its `task_keys`."""


_NOT_FOR_AN_UNDO = {
    "depends_on": "Undo steps run in the reverse order of the steps that they undo.",
    "trigger_rule": "It runs when the run would end failed or cancelled.",
    "for_each": "It runs once for each item of the step that it undoes.",
    "continue_on_error": "A failed undo stops no other, and the run ends as undo_failed.",
}


def _takers(key: str) -> str:
    others = (f" and {kind} steps" for kind, block in BLOCKS.items() if key in block.task_keys)
    return f"tasks{''.join(others)}"


class ConditionRules(Block):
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


class RetryRules(Block):
    max_attempts = whole_number(1, 1_000_000)
    backoff = choice("exponential", "fixed")
    base_delay_ms = whole_number(0, TEN_YEARS * 1000)
    max_delay_ms = whole_number(0, TEN_YEARS * 1000)


class LimitRules(Block):
    name = name()
    key = key_paths(params_or_item_path())
    hold = Typed("boolean")
    concurrency = whole_number(1, _MAX_AT_ONCE)
    per_second = Typed(
        "number",
        validate=validate.Range(
            1 / 86400, 10_000, error="must be from 1/86400 (one a day) to 10000"
        ),
    )

    def check(self, block: dict[str, Json]) -> None:
        if not block.keys() & {"concurrency", "per_second"} and block.get("hold") is not True:
            refuse("must have 'concurrency', 'per_second' or both")


class StepRules(Block):
    class Meta:
        include = {kind: fields.Nested(block.Rules) for kind, block in BLOCKS.items()}  # noqa: RUF012

    description = fields.String(allow_none=True)
    depends_on = one_or_many(fields.String())
    trigger_rule = choice(*get_args(TriggerRule))
    when = one_or_many(fields.Nested(ConditionRules))
    dispatch = choice("push", "pull")
    timeout_seconds = seconds()
    heartbeat_seconds = seconds()
    retry = fields.Nested(RetryRules)
    continue_on_error = Typed("boolean")
    for_each = list_path()
    signals = one_or_many(name())
    undoes = fields.String()
    max_parallel = whole_number(1, _MAX_AT_ONCE)
    limit = fields.Nested(LimitRules)

    def check(self, block: dict[str, Json]) -> None:
        kinds = [kind for kind in BLOCKS if kind in block]
        if len(kinds) > 1:
            refuse(f"must not have both {kinds[0]!r} and {kinds[1]!r}", "Make them two steps.")
        problems = {
            key: [f"applies only to {_takers(key)}, not to a {kind} step"]
            for kind in kinds
            for key in TASK_KEYS
            if key in block and key not in BLOCKS[kind].task_keys
        }
        for key in _NOT_FOR_AN_UNDO if "undoes" in block else ():
            if key in block:
                problems[key] = [f"does not apply to an undo step\n{_NOT_FOR_AN_UNDO[key]}"]
        if "max_parallel" in block and not block.keys() & {"for_each", "undoes"}:
            advice = "Remove it." if kinds else "To cap this step over all runs, use 'limit'."
            problems.setdefault("max_parallel", [f"applies only with 'for_each'\n{advice}"])
        if kinds == ["wait"] and "timeout_seconds" in problems:
            problems["timeout_seconds"][0] += "\nMove it under 'wait'."
        if block.get("trigger_rule") == "one_failed" and not (block.get("depends_on") or problems):
            problems["trigger_rule"] = ["'one_failed' needs 'depends_on', or the step never runs"]
        if problems:
            raise ValidationError(problems)


class ScheduleRules(Block):
    cron = fields.String(
        required=True,
        validate=validate.Length(max=MAX_CRON_LENGTH),
        metadata={ADVICE: "Write five fields in quotes, such as '30 6 * * MON-FRI'."},
    )
    timezone = fields.String(metadata={ADVICE: "Write an IANA name, such as Europe/Berlin."})
    params = Typed("object")
    overlap = choice("skip", "allow")


class ConcurrencyRules(Block):
    key = key_paths(params_path())
    limit = whole_number(1, _MAX_AT_ONCE)
    queue = choice("all", "latest", "replace")

    def check(self, block: dict[str, Json]) -> None:
        if block.get("queue") == "replace" and block.get("limit", 1) != 1:
            raise ValidationError({"limit": ["must be 1 with 'queue: replace'"]})


class WorkflowRules(Block):
    id = name(required=True)
    description = fields.String(allow_none=True)
    params_schema = Typed("object", "boolean")
    key = params_path()
    labels = labels(params_path())
    trigger = fields.Nested(TriggerRules)
    schedule = fields.Nested(ScheduleRules)
    concurrency = fields.Nested(ConcurrencyRules)
    timeout_seconds = seconds()
    output = output_path()
    steps = fields.Dict(
        keys=name(),
        values=fields.Nested(StepRules, allow_none=True),
        required=True,
        validate=validate.Length(min=1),
    )

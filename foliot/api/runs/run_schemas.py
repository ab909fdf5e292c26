"""A run on the wire, and the filters that find runs."""

from typing import Any, get_args

from marshmallow import fields, validate
from webargs.fields import DelimitedList

from foliot.api.base.schemas import ApiSchema, Time, any_json, choice, text, whole_number
from foliot.api.runs.label_filter import LabelFilter
from foliot.engine.kinds.table import KINDS
from foliot.store.runs.calls import CallKind, CallStatus
from foliot.store.runs.records import RunStatus, SkipCause, StepStatus, UndoCause
from foliot.store.search import failure_filter
from foliot.store.search.run_search import RunFilter

WAITING_REASONS = (
    "dependencies",
    "queued",
    "worker",
    "retry",
    "sleep",
    "signal",
    "child",
    "paused",
    "limit",
    "concurrency",
)


class CallName(ApiSchema):
    name = text(128, required=True)
    n = whole_number(1, required=True)


class Failure(ApiSchema):
    error_class = fields.String(required=True, data_key="class")
    message = fields.String(required=True)
    step = fields.String(allow_none=True)
    status = fields.Integer()
    body = fields.String()
    call = fields.Nested(CallName)


class Waiting(ApiSchema):
    reason = choice(WAITING_REASONS, required=True)
    until = Time(required=True, allow_none=True)
    since = Time()
    on = fields.List(fields.String())
    signals = fields.List(fields.String())
    id = fields.String()
    call = fields.Nested(CallName)


class Skipped(ApiSchema):
    cause = choice(get_args(SkipCause), required=True)
    reason = fields.String(required=True)


class CallCounts(ApiSchema):
    total = fields.Integer(required=True)
    open = fields.Integer(required=True)


class RecordedCall(ApiSchema):
    id = fields.String(required=True)
    name = fields.String(required=True)
    n = fields.Integer(required=True)
    kind = choice(get_args(CallKind), required=True)
    status = choice(get_args(CallStatus), required=True)
    output = any_json(required=True)
    error = fields.Nested(Failure, required=True, allow_none=True)
    attempts = fields.Integer(required=True)


class Call(RecordedCall):
    number = fields.Integer(required=True)
    waiting = fields.Nested(Waiting, required=True, allow_none=True)
    child_run_id = fields.String(required=True, allow_none=True)
    skipped = fields.Nested(Skipped, required=True, allow_none=True)
    started_at = Time(required=True, allow_none=True)
    ended_at = Time(required=True, allow_none=True)


class Undoing(ApiSchema):
    cause = choice(get_args(UndoCause), required=True)


class StoredSignal(ApiSchema):
    name = fields.String(required=True)
    at = Time(required=True)
    actor = fields.String(required=True, allow_none=True)


class Work(ApiSchema):
    undone = fields.Boolean(required=True)
    calls = fields.Nested(CallCounts, required=True, allow_none=True)
    status = choice(get_args(StepStatus), required=True)
    attempts = fields.Integer(required=True)
    output = any_json(required=True)
    output_omitted = fields.Boolean(required=True)
    error = fields.Nested(Failure, required=True, allow_none=True)
    waiting = fields.Nested(Waiting, required=True, allow_none=True)
    skipped = fields.Nested(Skipped, required=True, allow_none=True)
    started_at = Time(required=True, allow_none=True)
    ended_at = Time(required=True, allow_none=True)
    child_run_id = fields.String(required=True, allow_none=True)


class ItemCounts(ApiSchema):
    total = fields.Integer(required=True)
    pending = fields.Integer(required=True)
    open = fields.Integer(required=True)
    failed = fields.Integer(required=True)


class Step(Work):
    kind = choice(KINDS, required=True)
    items = fields.Nested(ItemCounts, required=True, allow_none=True)


class Item(Work):
    index = fields.Integer(required=True)
    item = any_json(required=True)


class Output(ApiSchema):
    output = any_json(required=True)


class Parent(ApiSchema):
    run_id = fields.String(required=True)
    step = fields.String(required=True)
    index = fields.Integer(required=True, allow_none=True)


class ItemFilter(ApiSchema):
    status = choice(get_args(StepStatus), load_default=None)


class Run(ApiSchema):
    id = fields.String(required=True)
    app_id = fields.String(required=True)
    workflow = fields.String(required=True)
    version = fields.Integer(required=True)
    status = choice(get_args(RunStatus), required=True)
    stuck = fields.Boolean(required=True)
    key = fields.String(required=True, allow_none=True)
    labels = fields.Dict(fields.String(), fields.String(), required=True)
    idempotency_key = fields.String(required=True, allow_none=True)
    params = fields.Dict(required=True)
    state = fields.Dict(required=True)
    state_version = fields.Integer(required=True)
    created_at = Time(required=True)
    ended_at = Time(required=True, allow_none=True)
    scheduled_at = Time(required=True, allow_none=True)
    traceparent = fields.String(required=True, allow_none=True)
    error = fields.Nested(Failure, required=True, allow_none=True)
    deadline = Time(required=True, allow_none=True)
    output = any_json(required=True)
    undoing = fields.Nested(Undoing, required=True, allow_none=True)
    stored_signals = fields.List(fields.Nested(StoredSignal), required=True)
    actions = fields.List(fields.String(), required=True)
    parent = fields.Nested(Parent, required=True, allow_none=True)
    steps = fields.Dict(fields.String(), fields.Nested(Step), required=True)


class Event(ApiSchema):
    """Each type adds members of its own."""

    class Meta:
        unknown = "include"

    number = fields.Integer(required=True)
    at = Time(required=True)
    type = fields.String(required=True)
    step = fields.String(required=True, allow_none=True)
    actor = fields.String(required=True, allow_none=True)


class Filters(ApiSchema):
    status = DelimitedList(choice(get_args(RunStatus)))
    workflow = text(64)
    step = text(64)
    key = fields.String()
    label = LabelFilter()
    idempotency_key = fields.String()
    error_class = text(64)
    error_contains = text(1000)
    failure = fields.String(
        validate=validate.Regexp(
            failure_filter.FORM,
            error="Must be one that an app's health gives, such as ship:timeout.",
        )
    )
    stuck = fields.Boolean()
    waiting_for = text(64)
    created_after = Time()
    created_before = Time()
    ended_after = Time()
    ended_before = Time()


def run_filter(loaded: dict[str, Any]) -> RunFilter:
    given = {name: loaded[name] for name in RunFilter.__dataclass_fields__ if name in loaded}
    given["status"] = tuple(loaded.get("status", ()))
    return RunFilter(**given)

"""Bulk jobs on the wire."""

from typing import Any, get_args

from marshmallow import ValidationError, fields, post_load, validate, validates_schema

from foliot.api.base.paging import PageQuery
from foliot.api.base.schemas import (
    ApiSchema,
    Flag,
    Seconds,
    Time,
    choice,
    idempotency_key,
    optional_reason,
    text,
)
from foliot.api.runs import repair_schemas
from foliot.api.runs.run_schemas import Filters
from foliot.common.jsontext import Json
from foliot.store.runs.records import RunStatus

MAX_RUNS = 100_000
_LONGEST_ID = 64

_STATUSES = get_args(RunStatus)
_RESULT_STATUSES = ("succeeded", "failed", "not_reached")


class NamedSignalArguments(repair_schemas.SignalArguments):
    name = text(64, required=True)


ARGUMENTS: dict[str, type[ApiSchema]] = {
    "cancel": repair_schemas.CancelArguments,
    "redrive": repair_schemas.RedriveArguments,
    "rewind": repair_schemas.RewindArguments,
    "skip": repair_schemas.SkipArguments,
    "edit_state": repair_schemas.EditStateArguments,
    "signal": NamedSignalArguments,
    "purge": repair_schemas.PurgeArguments,
}
"""By the name of the `Control` method that takes them."""


class _Statuses(fields.Field[list[str]]):
    """A list, or text with commas as in a query string."""

    def __init__(self) -> None:
        one = {"type": "string", "enum": list(_STATUSES)}
        forms = [{"type": "string"}, {"type": "array", "items": one, "minItems": 1}]
        super().__init__(metadata={"anyOf": forms})

    def _deserialize(self, value: Json, *_: Any, **__: Any) -> list[str]:
        statuses = value.split(",") if isinstance(value, str) else value
        if not isinstance(statuses, list) or not statuses:
            raise ValidationError("Must be a status, or a list of one or more.")
        return [validate.OneOf(_STATUSES)(status) for status in statuses]


class _RunIds(fields.Field[list[str]]):
    """A `List` of `String`s would take ten times as long, and count them only afterwards."""

    def __init__(self) -> None:
        one = {"type": "string", "minLength": 1, "maxLength": _LONGEST_ID}
        shape = {"type": "array", "items": one, "minItems": 1, "maxItems": MAX_RUNS}
        super().__init__(metadata=shape)

    def _deserialize(self, value: Json, *_: Any, **__: Any) -> list[str]:
        if not isinstance(value, list) or not value:
            raise ValidationError("Must be a list of one or more run ids.")
        if len(value) > MAX_RUNS:
            raise ValidationError(f"A job takes at most {MAX_RUNS:,} runs. Split the list.")
        for place, run_id in enumerate(value):
            if not isinstance(run_id, str) or not 0 < len(run_id) <= _LONGEST_ID:
                raise ValidationError({place: ["Must be a run's id."]})
        return list(dict.fromkeys(value))


class BulkFilter(Filters):
    status: Any = _Statuses()
    stuck = Flag()

    @validates_schema
    def _selects_on_purpose(self, given: dict[str, Any], **_: Any) -> None:
        if not given:
            raise ValidationError(
                "Must hold at least one filter. To select every run, list all four statuses."
            )


class NewBulkJob(ApiSchema):
    extra_body_bytes = MAX_RUNS * 48  # An id with its quotes, comma and indentation.

    action = choice(list(ARGUMENTS), required=True)
    filter = fields.Nested(BulkFilter)
    run_ids = _RunIds()
    from_job = text(_LONGEST_ID)
    batch = text(_LONGEST_ID, load_default=None)
    idempotency_key = idempotency_key()
    args = fields.Dict(load_default=None)
    reason = optional_reason()
    per_second = Seconds(load_default=None, validate=validate.Range(0.001, MAX_RUNS))
    dry_run = Flag(load_default=False)

    @post_load(pass_original=True)
    def _complete(self, job: dict[str, Any], sent: dict[str, Json], **_: Any) -> dict[str, Any]:
        if len(job.keys() & {"filter", "run_ids", "from_job"}) != 1:
            raise ValidationError("Give one of filter, runIds and fromJob.", "filter")
        if "from_job" in job and job["args"] is None:
            return job  # They are those of the dry run.
        args = job["args"] or {}
        try:
            job["args"] = ARGUMENTS[job["action"]]().load(args)
        except ValidationError as error:
            raise ValidationError(error.messages, "args") from None
        return job | {"as_sent": {"args": args, "filter": sent.get("filter")}}


class BulkJobCancellation(ApiSchema):
    reason = optional_reason()


class Cancelled(ApiSchema):
    actor = fields.String(required=True)
    reason = fields.String(required=True, allow_none=True)


class BulkJobSummary(ApiSchema):
    id = fields.String(required=True)
    app_id = fields.String(required=True)
    action = choice(list(ARGUMENTS), required=True)
    status = choice(_STATUSES, required=True)
    total = fields.Integer(required=True)
    done = fields.Integer(required=True)
    succeeded = fields.Integer(required=True)
    failed = fields.Integer(required=True)
    reason = fields.String(required=True, allow_none=True)
    actor = fields.String(required=True)
    dry_run = fields.Boolean(required=True)
    from_job = fields.String(required=True, allow_none=True)
    batch = fields.String(required=True, allow_none=True)
    per_second = fields.Float(required=True, allow_none=True)
    cancelled = fields.Nested(Cancelled, required=True, allow_none=True)
    created_at = Time(required=True)
    ended_at = Time(required=True, allow_none=True)


class BulkJob(BulkJobSummary):
    args = fields.Dict(required=True)
    filter = fields.Dict(required=True, allow_none=True)


class BrieflyPlanned(ApiSchema):
    step = fields.String(required=True)
    action = choice(("run", "may_run"), required=True)
    items = fields.Integer(required=True, allow_none=True)


class BulkResult(ApiSchema):
    run_id = fields.String(required=True)
    key = fields.String(required=True, allow_none=True)
    status = choice(_RESULT_STATUSES, required=True)
    will_run = fields.List(fields.String(), required=True)
    plan = fields.List(fields.Nested(BrieflyPlanned), required=True)
    warnings = fields.List(fields.Nested(repair_schemas.RepairWarning), required=True)
    error = fields.String(required=True, allow_none=True)
    message = fields.String(required=True, allow_none=True)
    at = Time(required=True, allow_none=True)


class BulkJobsQuery(PageQuery):
    status = choice(_STATUSES)
    dry_run = fields.Boolean()
    batch = text(_LONGEST_ID)


class BulkResultsQuery(PageQuery):
    status = choice(_RESULT_STATUSES)
    error = text(64)
    run_id = text(_LONGEST_ID)

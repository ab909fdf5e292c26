"""Tasks, and the answers to them, on the wire."""

from typing import Any

import msgspec
from marshmallow import ValidationError, fields, post_load, validate

from foliot.api.base.schemas import (
    MAX_WAIT_SECONDS,
    ApiSchema,
    Flag,
    Seconds,
    Time,
    any_json,
    choice,
    text,
    whole_number,
)
from foliot.api.runs.run_schemas import CallName, RecordedCall
from foliot.common.jsontext import Json
from foliot.dispatch.pushing.answers import MAX_ANSWER_BYTES
from foliot.engine.calls.entries import Entries, Entry, read_entries
from foliot.engine.rules.attempts import success
from foliot.engine.values.payloads import MAX_OUTPUT_BYTES

MAX_BATCH = 100


class CallEntries(fields.Field[list[Entry]]):
    """Read by the engine, as those in the answer to a push are."""

    def __init__(self, **options: Any) -> None:
        [schema], parts = msgspec.json.schema_components([Entries], ref_template="{name}")
        super().__init__(metadata=_inlined(schema, parts), **options)

    def _deserialize(self, value: Json, *_: Any, **__: Any) -> list[Entry]:
        try:
            return read_entries(value)
        except ValueError as error:
            raise ValidationError(str(error)) from None


def _inlined(schema: Json, parts: dict[str, Json]) -> Json:
    if isinstance(schema, list):
        return [_inlined(each, parts) for each in schema]
    if not isinstance(schema, dict):
        return schema
    whole = parts[schema["$ref"]] if "$ref" in schema else schema
    return {key: _inlined(value, parts) for key, value in whole.items() if key != "title"}


class Claim(ApiSchema):
    workflow = text(64, load_default=None)
    steps = fields.List(text(64), load_default=None, validate=validate.Length(1, 1000))
    max = whole_number(1, MAX_BATCH, load_default=1)
    wait_seconds = Seconds(load_default=0, validate=validate.Range(0, MAX_WAIT_SECONDS))


class Undone(ApiSchema):
    step = fields.String(required=True)
    status = fields.String(required=True)
    task_id = fields.String(required=True, allow_none=True)
    calls = fields.List(fields.Nested(RecordedCall), required=True)


class Task(ApiSchema):
    task_id = fields.String(required=True)
    attempt = fields.Integer(required=True)
    attempt_token = fields.String(required=True)
    deadline = Time(required=True)
    app_id = fields.String(required=True)
    workflow = fields.String(required=True)
    version = fields.Integer(required=True)
    run_id = fields.String(required=True)
    step = fields.String(required=True)
    params = fields.Dict(required=True)
    state = fields.Dict(required=True)
    inputs = fields.Dict(required=True)
    heartbeat_seconds = fields.Float()
    scheduled_at = Time()
    traceparent = fields.String()
    item = any_json()
    index = fields.Integer()
    signals = fields.List(fields.String())
    calls = fields.List(fields.Nested(RecordedCall))
    links = fields.Dict(fields.String(), fields.Dict(fields.String(), fields.String()))
    undoes = fields.Nested(Undone)


class Tasks(ApiSchema):
    items = fields.List(fields.Nested(Task), required=True)


class Attempt(ApiSchema):
    attempt_token = text(200, required=True)


class Completion(Attempt):
    # An output and a state of the full size must fit, as they do in the answer to a push.
    extra_body_bytes = MAX_ANSWER_BYTES - MAX_OUTPUT_BYTES

    output = any_json(load_default=None)
    state = fields.Dict(load_default=None)
    calls = CallEntries(load_default=list, allow_none=True)
    resume = Flag(load_default=False)

    @post_load
    def _add_answer(self, loaded: dict[str, Any], **_: Any) -> dict[str, Any]:
        output, state, calls = loaded.pop("output"), loaded.pop("state"), loaded.pop("calls")
        try:
            return loaded | {"answer": success(output, state, calls or (), resume=loaded["resume"])}
        except ValueError as error:
            raise ValidationError(str(error), "resume") from None


class TaskCompletion(Completion):
    task_id = text(200, required=True)


class Completions(ApiSchema):
    extra_body_bytes = Completion.extra_body_bytes

    items = fields.List(
        fields.Nested(TaskCompletion), required=True, validate=validate.Length(1, MAX_BATCH)
    )


class TaskError(ApiSchema):
    message = fields.String(load_default="")
    retryable = Flag(load_default=True)
    retry_after_seconds = Seconds(load_default=0, validate=validate.Range(0, 10**9))
    call = fields.Nested(CallName, load_default=None)


class TaskFailure(Attempt):
    extra_body_bytes = Completion.extra_body_bytes

    error = fields.Nested(TaskError, load_default=None)
    calls = CallEntries(load_default=list, allow_none=True)


class NewCalls(Attempt):
    extra_body_bytes = Completion.extra_body_bytes

    calls = CallEntries(required=True)


class CallsRecorded(ApiSchema):
    calls = fields.List(fields.Nested(RecordedCall), required=True)
    proceed = fields.Boolean(required=True)


class Recorded(ApiSchema):
    status = fields.Constant("ok", required=True)


class CompletionResult(ApiSchema):
    task_id = fields.String(required=True)
    status = choice(("ok", "refused"), required=True)
    error = fields.String()
    message = fields.String()


class CompletionResults(ApiSchema):
    items = fields.List(fields.Nested(CompletionResult), required=True)


class Extended(Recorded):
    expires_at = Time(required=True)

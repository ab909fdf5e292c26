"""The value of a key, which says whose concurrency queue or whose limit something is under."""

from typing import NamedTuple

from foliot.common import jsontext
from foliot.engine.rules import for_each
from foliot.engine.run.run import Run
from foliot.engine.values import payloads, scope
from foliot.store.flow import limits
from foliot.store.runs.records import WHOLE_STEP, StepRecord
from foliot.workflows.model.keys import Key
from foliot.workflows.model.paths import Path
from foliot.workflows.model.workflow import Retry


class Value(NamedTuple):
    text: str
    """Empty if no path leads to text or a number. Several values are a JSON list."""
    is_whole: bool
    """Whether every path does."""


def value_of(key: Key | None, values: scope.Scope) -> Value:
    try:
        parts = [scope.as_key(values.scalar(path)) for path in key.paths] if key else []
    except payloads.TooLarge:
        return Value("", is_whole=False)
    text = jsontext.dump(parts) if len(parts) > 1 and any(parts) else "".join(filter(None, parts))
    return Value(text, all(parts))


def limit_id_of(run: Run, step: StepRecord) -> str | None:
    spec = run.spec(step)
    if spec.limit is None:
        return None
    if (key := spec.limit.key) is None:
        return limits.id_of(run.record.app_id, spec.limit.name)
    values, listed = scope.Scope(run, step), spec.for_each
    if listed and step.item != WHOLE_STEP and _reads_params_beside(key, listed):
        # Or each item would go through the whole list again.
        values.assume(("params",), for_each.remainder(run, step.name, listed, None))
    return limits.id_of(run.record.app_id, spec.limit.name, value_of(key, values).text)


def _reads_params_beside(key: Key, listed: Path) -> bool:
    starts = [segments[: len(listed.segments)] for segments in key.segments]
    reads_params = any(start[0] == "params" for start in starts)
    return reads_params and listed.segments[0] == "params" and listed.segments not in starts


def hold_back(run: Run, step: StepRecord, asked_for_ms: int, retry: Retry) -> None:
    """A failure has asked for a pause, which under `limit.hold` is for all of its key."""
    limit, limit_id = run.spec(step).limit, step.task and step.task.limit_id
    if asked_for_ms and limit and limit_id:
        until = run.now + min(asked_for_ms, retry.max_delay_ms)
        run.source.hold_limit(step.name, limit_id, limit, until)

"""Tasks: steps that the app does, pushed to its handler or claimed by its workers."""

from foliot.engine.run import steps
from foliot.engine.run.kind import Kind
from foliot.engine.run.run import Run
from foliot.store.flow import limits
from foliot.store.runs.records import StepRecord, TaskRecord


class TaskKind(Kind):
    has_attempts = True

    def begin(self, run: Run, step: StepRecord, due_at: int) -> None:
        spec = run.spec(step)
        assert spec.dispatch is not None
        limit_id = limits.id_of(run.record.app_id, spec.limit.name) if spec.limit else None
        is_paused = run.source.is_paused(step.name)
        steps.wait(run, step, TaskRecord(spec.dispatch, due_at, is_paused, limit_id=limit_id))

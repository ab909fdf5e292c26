"""`workflow` steps. Each comes due twice: to start its child, and when the child has ended."""

from foliot.common import jsonparts
from foliot.engine import children
from foliot.engine.core import Engine
from foliot.engine.params_checks import Unchecked
from foliot.engine.rules import steps
from foliot.engine.run.kind import Kind
from foliot.engine.run.rows import result_of
from foliot.engine.run.run import Run
from foliot.engine.values import payloads, scope
from foliot.store.db.transaction import Transaction
from foliot.store.runs.records import Failure, RunRecord, StepRecord, TaskRecord
from foliot.workflows.kinds.child import Child
from foliot.workflows.model.paths import MISSING


class ChildKind(Kind):
    def begin(self, run: Run, step: StepRecord, due_at: int) -> None:
        steps.wait(run, step, TaskRecord("waiting", due_at, reason="child"))

    def when_due(
        self, engine: Engine, tx: Transaction, run: Run, step: StepRecord
    ) -> Unchecked | None:
        try:
            if step.child is None:
                spec = run.spec(step).block_as(Child)
                child = children.start(engine, tx, run, step, spec.id, _params(run, step, spec))
            else:
                redrive, has_waited = step.attempts == 0, step.started_at is not None
                child = children.meet(
                    engine, tx, run, step.child, redrive=redrive, has_waited=has_waited
                )
        except children.CannotStart as refusal:
            steps.fail(run, step, refusal.failure)
        except payloads.TooLarge as error:
            steps.fail(run, step, Failure("invalid_input", str(error)))
        except Unchecked as check:
            steps.wait(run, step, TaskRecord("check", run.now, reason="child"))
            return check.with_traceback(None)
        else:
            _follow(tx, run, step, child)
        return None


def _follow(tx: Transaction, run: Run, step: StepRecord, child: RunRecord | None) -> None:
    if child is None:
        steps.try_again_soon(run, step)
        return
    step.started_at = step.started_at or run.now
    if step.attempts == 0 and not children.must_end_first(child):
        step.attempts, step.child = 1, child.uuid
        run.note("step_waiting", step, reason="child", runId=child.uuid)
        if run.spec(step).undoes:
            steps.note_undone(run, step)
    if child.status == "running":
        steps.wait(run, step, TaskRecord("waiting", None, reason="child"))
    elif isinstance(result := result_of(tx, child), Failure):
        steps.fail(run, step, result)
    else:
        steps.note_acted(run, step)
        steps.complete(run, step, result)


def _params(run: Run, step: StepRecord, spec: Child) -> str:
    scope.require_readable(run, spec.params_map.values())
    values = scope.Scope(run, step)
    found = ((name, values.part(path)) for name, path in spec.params_map.items())
    parts = {name: part for name, part in found if part is not MISSING}
    size = sum(map(len, parts.values()))
    payloads.require_within(size, payloads.MAX_CHILD_PARAMS_BYTES, "the child's parameters are")
    return jsonparts.encode(parts).decode()

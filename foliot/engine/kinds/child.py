"""`workflow` steps. Each comes due twice: to start its child, and when the child has ended."""

from foliot.common import jsonparts
from foliot.engine.control import Control
from foliot.engine.core import Engine, NewRun, invalid_params
from foliot.engine.params_checks import Unchecked
from foliot.engine.repairs.actions import Intervention
from foliot.engine.run import payloads, scope, steps
from foliot.engine.run.kind import Kind
from foliot.engine.run.run import Run
from foliot.errors import Conflict, NotFound
from foliot.store.db.transaction import Transaction
from foliot.store.runs import family, runs
from foliot.store.runs.records import Failure, Parent, RunRecord, StepRecord, TaskRecord
from foliot.workflows.kinds.child import Child
from foliot.workflows.model.paths import MISSING, Path

MAX_DEPTH = 10
MAX_DESCENDANTS = 10_000


class _CannotStart(Exception):
    def __init__(self, error_class: str, message: str) -> None:
        self.failure = Failure(error_class, message)


class ChildKind(Kind):
    def begin(self, run: Run, step: StepRecord, due_at: int) -> None:
        steps.wait(run, step, TaskRecord("waiting", due_at, reason="child"))

    def when_due(
        self, engine: Engine, tx: Transaction, run: Run, step: StepRecord
    ) -> Unchecked | None:
        try:
            child = (_start if step.child is None else _meet)(engine, tx, run, step)
        except _CannotStart as refusal:
            steps.fail(run, step, refusal.failure)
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
    if step.attempts == 0:
        step.attempts, step.started_at, step.child = 1, run.now, child.uuid
        run.note("step_waiting", step, reason="child", runId=child.uuid)
    if child.status == "running":
        steps.wait(run, step, TaskRecord("waiting", None, reason="child"))
    elif child.status == "completed":
        steps.complete(run, step, f'{{"runId":"{child.uuid}","state":{runs.state_of(tx, child)}}}')
    else:
        how = (
            f"failed: {child.failure.message}"
            if child.status == "failed" and child.failure
            else "was cancelled"
        )
        steps.fail(run, step, Failure("child_failed", f"child run {child.uuid} {how}"))


def _start(engine: Engine, tx: Transaction, run: Run, step: StepRecord) -> RunRecord | None:
    """None if another process is adding to the family right now."""
    record, spec = run.record, run.spec(step).block_as(Child)
    root_id = record.parent.root_id if record.parent else record.id
    depth = record.parent.depth + 1 if record.parent else 1
    if depth > MAX_DEPTH:
        raise _CannotStart(
            "invalid_input", f"child runs may go {MAX_DEPTH} deep, which is the limit"
        )
    if not tx.try_lock(f"family {root_id}"):
        return None
    ordinal = family.count_descendants(tx, root_id) + 1
    if ordinal > MAX_DESCENDANTS:
        raise _CannotStart(
            "invalid_input", f"a run may have {MAX_DESCENDANTS} descendants, which is the limit"
        )
    try:
        version = engine.catalog.latest(tx, record.app_id, spec.id)
        params, key = _params(run, step, spec, version.workflow.key)
    except NotFound:
        raise _CannotStart("spawn_failed", f"this app has no workflow '{spec.id}'") from None
    except payloads.TooLarge as error:
        raise _CannotStart("invalid_input", str(error)) from None
    if problem := engine.checks.problem(version, params):
        raise _CannotStart("invalid_input", invalid_params(version, problem).message)
    parent = Parent(root_id, record.uuid, step.name, step.item, depth, ordinal)
    actor = f"run:{record.uuid}"
    new = NewRun(version, params, key, None, actor, parent, traceparent=record.traceparent)
    return engine.start(tx, new)[0]


def _params(run: Run, step: StepRecord, spec: Child, key: Path | None) -> tuple[str, str | None]:
    """The child's parameters, and the key that they give it."""
    scope.require_readable(run, spec.params_map.values())
    values = scope.Scope(run, step)
    found = ((name, values.part(path)) for name, path in spec.params_map.items())
    parts = {name: part for name, part in found if part is not MISSING}
    size = sum(map(len, parts.values()))
    payloads.require_within(size, payloads.MAX_CHILD_PARAMS_BYTES, "the child's parameters are")
    params = jsonparts.encode(parts).decode()
    mapped_from = spec.params_map.get(key.segments[1]) if key and key.segments[1:] else None
    if key is None or mapped_from is None:
        return params, None
    return params, scope.as_key(values.scalar(Path("", mapped_from.segments + key.segments[2:])))


def _meet(engine: Engine, tx: Transaction, run: Run, step: StepRecord) -> RunRecord | None:
    """Lock the child, so that it cannot end unseen. None if another process has it."""
    assert step.child is not None
    child_id = runs.find_id(tx, run.record.app_id, step.child)
    child = runs.lock(tx, child_id, wait=False) if child_id else None
    was_redriven = step.attempts == 0
    if child and was_redriven and child.status in ("failed", "cancelled"):
        by = Intervention(f"run:{run.record.uuid}", "its parent was redriven")
        try:
            with tx.savepoint():
                Control(engine, tx, by).redrive(child)
        except Conflict as refusal:
            raise _CannotStart(
                "child_failed", f"child run {child.uuid}: {refusal.message}"
            ) from None
    return child

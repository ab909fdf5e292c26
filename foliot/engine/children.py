"""Starting a child run, for a `workflow` step or a call, and meeting it again."""

from foliot.common.logs import quoted
from foliot.engine.control import redrive_child
from foliot.engine.core import Engine, NewRun, invalid_params
from foliot.engine.run.run import Run
from foliot.engine.values import scope
from foliot.errors import Conflict, NotFound
from foliot.store.db.transaction import Transaction
from foliot.store.runs import family, runs
from foliot.store.runs.records import Failure, Parent, RunRecord, StepRecord

MAX_DEPTH = 10
MAX_DESCENDANTS = 10_000


class CannotStart(Exception):
    def __init__(self, error_class: str, message: str) -> None:
        self.failure = Failure(error_class, message)


def start(
    engine: Engine, tx: Transaction, run: Run, step: StepRecord, workflow: str, params: str
) -> RunRecord | None:
    """None if another process is adding to the family right now. May raise `Unchecked`."""
    record = run.record
    root_id = family.root_of(record)
    depth = record.parent.depth + 1 if record.parent else 1
    if depth > MAX_DEPTH:
        problem = f"child runs may go {MAX_DEPTH} deep, which is the limit"
        raise CannotStart("invalid_input", problem)
    if not tx.try_lock(f"family {root_id}"):
        return None
    ordinal = family.count_descendants(tx, root_id) + 1
    if ordinal > MAX_DESCENDANTS:
        problem = f"a run may have {MAX_DESCENDANTS} descendants, which is the limit"
        raise CannotStart("invalid_input", problem)
    try:
        version = engine.catalog.latest(tx, record.app_id, workflow)
    except NotFound:
        raise CannotStart("spawn_failed", f"this app has no workflow {quoted(workflow)}") from None
    if unfit := engine.checks.problem(version, params):
        raise CannotStart("invalid_input", invalid_params(version, unfit).message)
    parent = Parent(root_id, record.uuid, step.name, step.item, depth, ordinal)
    path = version.workflow.key
    key = scope.as_key(scope.scalar_in(params, path)) if path else None
    actor = f"run:{record.uuid}"
    new = NewRun(version, params, key, None, actor, parent, traceparent=record.traceparent)
    return engine.start(tx, new)[0]


def meet(
    engine: Engine, tx: Transaction, run: Run, uuid: str, *, redrive: bool, has_waited: bool
) -> RunRecord | None:
    """Lock the child, so that it cannot end unseen. None if another process has it.

    A redrive of a child whose undo failed only tries that undo again. If the parent `has_waited`
    for such a try and it failed too, another would begin a loop without end.
    """
    child_id = runs.find_id(tx, run.record.app_id, uuid)
    child = runs.lock(tx, child_id, wait=False) if child_id else None
    if child and has_waited and child.undoing:
        return child
    if child and redrive and child.status in ("failed", "cancelled"):
        try:
            with tx.savepoint():
                redrive_child(engine, tx, run.record, child)
        except Conflict as refusal:
            problem = f"child run {child.uuid}: {refusal.message}"
            raise CannotStart("child_failed", problem) from None
    return child


def must_end_first(child: RunRecord) -> bool:
    """A child that is being undone is redriven only once that is over."""
    return child.status == "running" and child.undoing is not None

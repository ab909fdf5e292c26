"""Starting the children of a function's calls, and redriving those that are awaited again."""

from foliot.common.clock import SECOND
from foliot.engine import children
from foliot.engine.calls.function import Function
from foliot.engine.core import Engine
from foliot.engine.params_checks import Unchecked
from foliot.store.db.transaction import Transaction
from foliot.store.runs.calls import CallRecord

_CONTENDED_MS = 20


def start_due(
    engine: Engine, tx: Transaction, function: Function, open_calls: list[CallRecord]
) -> Unchecked | None:
    """As many as the turn has time for. Returns the check that the next one needs first."""
    due = (call for call in open_calls if call.kind == "workflow" and call.due_at is not None)
    for call in due:
        try:
            _start(engine, tx, function, call)
        except children.CannotStart as refusal:
            function.fail(call, refusal.failure)
        except Unchecked as check:
            return check.with_traceback(None)
        if tx.is_turn_over:
            break
    return None


def _start(engine: Engine, tx: Transaction, function: Function, call: CallRecord) -> None:
    run, step = function.run, function.step
    assert call.workflow is not None
    if call.child is None:
        child = children.start(engine, tx, run, step, call.workflow, function.rows.data(call))
    else:
        has_waited = call.attempts > 0
        child = children.meet(engine, tx, run, call.child, redrive=True, has_waited=has_waited)
    if child is None or children.must_end_first(child):
        # Another process has the child locked, or it must be undone before it can be redriven.
        call.due_at = run.now + (_CONTENDED_MS if child is None else SECOND)
        call.attempts = call.attempts if child is None else 1
        function.rows.save(call)
        return
    call.child, call.due_at, call.attempts = child.uuid, None, 1
    function.save(call, "null")
    function.note("call_waiting", call, runId=child.uuid)

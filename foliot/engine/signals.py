"""Giving a run a signal: to the wait that is named, to the oldest that is open, or to keep."""

from collections.abc import Iterator

from foliot.common.logs import quoted
from foliot.engine.repairs.intervention import Intervention
from foliot.engine.run.kind import OpenWait
from foliot.engine.run.run import Run
from foliot.engine.run.transitions import OPEN_STEP
from foliot.errors import Conflict, Invalid
from foliot.store.db.transaction import Transaction
from foliot.store.models.calls import Link
from foliot.store.runs import signals
from foliot.store.runs.calls import CallRecord
from foliot.store.runs.records import WHOLE_STEP

MAX_STORED_SIGNALS = 1000


def give(
    tx: Transaction,
    run: Run,
    by: Intervention,
    name: str,
    payload: str,
    idempotency_key: str | None = None,
    *,
    wait_id: str | None = None,
    address: str | None = None,
) -> None:
    """Whatever it refuses, it refuses before it changes anything.

    With `wait_id` that wait must be open. With `address` the signal is kept for that wait alone.
    """
    record = run.record
    awaited = {name for spec in run.workflow.steps.values() for name in spec.signals}
    if name not in awaited:
        known = f"they wait for: {', '.join(sorted(awaited))}" if awaited else "none waits"
        problem = f"no step of this run waits for {quoted(name)}; {known}"
        raise Invalid.field("name", problem, code="unknown_signal")
    # Before the status is checked: the first copy may be what completed the run.
    if idempotency_key and signals.was_sent(tx, record.id, name, idempotency_key):
        return
    waits = (
        w
        for w in _open_waits(run, name)
        if wait_id in (None, w.id) and address in (None, w.address)
    )
    is_aimed = wait_id is not None or address is not None
    taker = next((w for w in sorted(waits) if is_aimed or _is_at_rest(run, w)), None)
    if wait_id is not None and taker is None:
        raise Conflict(
            f"That wait is not open for '{name}': it has been answered, or has ended. "
            "Read the run again to see how.",
            code="not_waiting",
        )
    run.act("signal")
    if taker is None and signals.count_stored(tx, record.id) >= MAX_STORED_SIGNALS:
        raise Conflict(
            f"The run holds {MAX_STORED_SIGNALS} signals that no step has taken, "
            "which is the limit.",
            code="too_many_signals",
        )
    by.note(run, "signal_received", signal=name)
    address = taker.address if taker else address
    signals.add(tx, record.id, record.last_event, name, payload, idempotency_key, address)
    if taker is not None:
        step = run.step(taker.step, taker.item)
        run.kind(step).take_signal(run, step)


def _is_at_rest(run: Run, wait: OpenWait) -> bool:
    """Whether its task is only waiting. A function that is running may have given the wait up."""
    task = run.step(wait.step, wait.item).task
    return task is not None and task.phase == "waiting"


def _open_waits(run: Run, signal: str) -> Iterator[OpenWait]:
    for spec in run.workflow.steps.values():
        if signal in spec.signals:
            yield from run.kinds[spec.kind].waiting_for(run, spec.name, signal)


def wait_of(run: Run, link: Link) -> str | None:
    """The step that a link would answer. None once the link can do nothing."""
    name, _, call = link.address.partition(":")
    if link.state != "unused" or run.record.status != "running" or run.record.undoing:
        return None
    if name not in run.workflow.steps or link.signal not in run.workflow.steps[name].signals:
        return None
    step = run.step(name, link.item if call else WHOLE_STEP)
    waiting_call = run.source.calls(step).get(call.partition(":")[2]) if call else None
    if step.status not in OPEN_STEP or (waiting_call and _is_over(waiting_call)):
        return None
    is_answered = any(signal.address == link.address for signal in run.source.stored_signals())
    return None if is_answered else name


def _is_over(call: CallRecord) -> bool:
    """A call that a repair has reset has no start time, and is yet to begin again."""
    return not call.is_open and call.started_at is not None

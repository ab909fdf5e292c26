"""What repairs do to the calls of a function."""

from typing import TypedDict

from msgspec import structs

from foliot.common import jsonparts
from foliot.common.logs import quoted
from foliot.engine.calls import recording
from foliot.engine.calls.function import Function, Mistake
from foliot.engine.run.run import Run
from foliot.engine.run.transitions import OPEN_STEP
from foliot.errors import Conflict, Invalid
from foliot.store.runs.calls import CallRecord, key_of
from foliot.store.runs.records import CallCounts, StepRecord


class NamedCall(TypedDict):
    name: str
    n: int


def find(run: Run, step: StepRecord, named: NamedCall) -> CallRecord:
    name, n = named["name"], named["n"]
    call = run.source.calls(step).get(key_of(name, n)) if name.isprintable() else None
    if call is None:
        hint = ". Name its item with 'index'" if step.item_counts else ""
        raise Invalid.field(
            "call", f"step '{step.name}' has no call {quoted(name)} number {n}{hint}"
        )
    return call


def drop_from(run: Run, step: StepRecord, number: int) -> None:
    """Drop this call and all that were first recorded after it. Zero is for the whole task."""
    spec = run.spec(step)
    if spec.signals or spec.link_waits:
        run.source.revoke_links(step.name, step.item, number)
    if step.call_counts is None:
        return
    rows = run.source.calls(step)
    calls = rows.all() if number else []
    dropped, kept = calls[number - 1 :], calls[: number - 1]
    run.unwanted_children.update(call.child for call in dropped if call.child and call.is_open)
    rows.delete_from(number)
    run.touch(step)
    if not number:
        step.call_counts = None
        return
    if awaited := {name for call in dropped if call.kind == "wait" for name in call.signals}:
        run.source.drop_signals(awaited)
    step.call_counts = _count(kept)
    if kept and kept[-1].kind == "links" and dropped[0].kind != "wait":
        # The call that sent these links out is to run again, and must not send ones that are used.
        run.source.revoke_links(step.name, step.item, kept[-1].number)
        function = Function(run, step)
        function.save(kept[-1], recording.give_links(function, kept[-1], kept[-1].signals))


def restart_unfinished(run: Run, step: StepRecord) -> None:
    """The call that failed the step, and those that were abandoned, begin afresh."""
    if step.call_counts is None:
        return
    rows, blamed = run.source.calls(step), step.failure and step.failure.call
    calls = rows.all()
    for call in calls:
        if call.status == "abandoned" or (
            call.status == "failed" and (call.name, call.n) == blamed
        ):
            # A `run` is sent as due, so that it keeps its id. The others begin when declared.
            call.status = "due" if call.kind == "run" else "abandoned"
            call.ended_number = call.started_at = call.due_at = call.failure = None
            call.ended_at = None if call.is_open else call.ended_at
            call.attempts = 0
            rows.save(call)
            if call.child:
                run.resets.children[step.name] = call.child
    step.call_counts = _count(calls)


def hasten_retries(run: Run, step: StepRecord) -> None:
    rows = run.source.calls(step)
    for call in rows.open() if step.call_counts else ():
        if call.kind == "run" and call.status == "waiting":
            call.status, call.due_at = "due", None
            rows.save(call)


def skip(run: Run, step: StepRecord, call: CallRecord, output: str, reason: str) -> None:
    """The function goes on as if the call had given this output."""
    if call.status == "completed" or step.status in ("completed", "skipped"):
        subject = "it has completed" if call.status == "completed" else f"its step is {step.status}"
        message = f"Cannot skip the call: {subject}. Rewind to it instead."
        raise Conflict(message, code="not_allowed")
    if call.kind == "wait" and not _is_result_of_wait(output):
        problem = 'for a wait it must be null, as after a timeout, or {"signal": …, "payload": …}'
        raise Invalid.field("output", problem)
    if call.child and call.is_open:
        run.unwanted_children.add(call.child)
    function, failure, attempts = Function(run, step), step.failure, step.attempts
    call.skip_reason = reason
    try:
        function.require_room(call, output)
    except Mistake as mistake:
        raise Invalid.field("output", mistake.failure.message) from None
    function.end(call, "completed", output)
    if step.status not in OPEN_STEP:  # The reset that follows must know which call was to blame.
        step.failure, step.attempts = failure, attempts
        return
    still_open = function.catch_up()
    if step.status == "waiting" and step.task:
        step.task = structs.replace(step.task, state_version=None)
        function.go_on(still_open)


def _is_result_of_wait(output: str) -> bool:
    members = jsonparts.split(jsonparts.part_of(output))
    return output == "null" or (isinstance(members, dict) and "signal" in members)


def _count(calls: list[CallRecord]) -> CallCounts:
    return CallCounts(
        total=len(calls),
        open=sum(call.is_open for call in calls),
        data_bytes=sum(call.data_bytes for call in calls),
        error_bytes=sum(len(call.failure.message.encode()) for call in calls if call.failure),
        ended=max((call.ended_number or 0 for call in calls), default=0),
    )

"""Recording the `calls` of an answer. Recording the same ones again changes nothing."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec.structs import asdict

from foliot.common import jsontext
from foliot.common.clock import format_optional_time, format_time, milliseconds, parse_time
from foliot.common.logs import quoted
from foliot.engine import links
from foliot.engine.calls.entries import MAX_CALLS, Entry
from foliot.engine.calls.function import Function, Mistake, address_of
from foliot.engine.rules import keys, retries, steps
from foliot.engine.values import payloads
from foliot.store.runs.calls import CallKind, CallRecord, key_of
from foliot.store.runs.records import Failure
from foliot.workflows.model.workflow import Retry


class Recorded(NamedTuple):
    listed: list[CallRecord]
    """The call of each entry, as it now stands."""
    open: list[CallRecord]
    has_changed: bool
    has_run: bool
    """Whether the result of a `run` was among what was new."""


def record(function: Function, entries: Sequence[Entry], *, lists_all: bool = False) -> Recorded:
    """With `lists_all`, open calls that have no entry are abandoned. Raises `Mistake`."""
    named = list(dict.fromkeys(entry.key for entry in entries))
    awaited = set(named)
    if function.counts.open:
        if lists_all:
            _abandon_others(function, awaited)
        function.catch_up(awaited)  # These happened before the answer came, so they end first.
    known = dict(zip(named, function.rows.get_each(named), strict=True))
    listed, changed = {}, []
    for entry in entries:
        call = listed[entry.key] = known[entry.key] = known[entry.key] or _new(function, entry)
        was_begun, had_moved = call.started_at is not None, function.counts.has_moved
        attempts = call.attempts
        if _apply(function, call, entry):
            changed.append(entry.kind)
        # Taking up an abandoned call is no progress, or two of them could alternate for ever.
        if was_begun and call.is_open and call.attempts == attempts:
            function.counts.has_moved = had_moved
    still_open = function.catch_up(awaited)
    as_they_stand = listed | {call.key: call for call in still_open if call.key in listed}
    return Recorded(list(as_they_stand.values()), still_open, bool(changed), "run" in changed)


def _abandon_others(function: Function, awaited: set[str]) -> None:
    for call in function.rows.open():
        if call.key not in awaited:
            call.status, call.ended_at = "abandoned", function.run.now
            function.rows.save(call)
            function.counts.open -= 1
            function.note("call_abandoned", call)
            if call.child:
                function.run.unwanted_children.add(call.child)


def _new(function: Function, entry: Entry) -> CallRecord:
    """It starts as an abandoned call that has never begun. `_apply` begins and saves it."""
    if function.counts.total >= MAX_CALLS:
        problem = f"the task would have more than {MAX_CALLS} calls, which is the limit"
        remedy = "Do more in each call, or carry on in a child run."
        raise Mistake("too_many_calls", f"{problem}. {remedy}")
    call_id = f"{function.step.task_id}:{entry.key}"
    kind: CallKind = entry.kind or "run"
    return CallRecord(call_id, entry.name, entry.n, kind, function.counts.total + 1, "abandoned")


def _apply(function: Function, call: CallRecord, entry: Entry) -> bool:
    """Returns whether the entry said anything new."""
    if entry.kind not in (None, call.kind):
        raise Mistake(
            "call_mismatch",
            f"{_named(call)} was recorded as a {call.kind}, and is now a {entry.kind}. "
            "Give the new call another name, or rewind the step to that call.",
        )
    was_abandoned = call.status == "abandoned"  # A new call too.
    if was_abandoned:
        call.status, call.ended_at = "due" if call.kind == "run" else "waiting", None
        function.counts.open += 1
    if not call.is_open:
        return False
    if call.kind == "run":
        return _apply_to_run(function, call, entry, is_new=was_abandoned)
    if was_abandoned:
        _begin(function, call, entry)
    return was_abandoned


def _apply_to_run(function: Function, call: CallRecord, entry: Entry, *, is_new: bool) -> bool:
    call.started_at = call.started_at or function.run.now
    if entry.data is not None:
        try:
            payloads.checked_output(entry.data)
        except payloads.TooLarge as error:
            remedy = "Store it elsewhere, and return where it is."
            raise Mistake("output_too_large", f"{_named(call)}: {error}. {remedy}") from None
        call.attempts += 1
        function.complete(call, entry.data, attempt=call.attempts)
    # An attempt of the task tries a call once, so a second error from it is a repeat.
    elif entry.error and call.status == "due" and not _has_failed_in(call, function.token):
        _fail_attempt(function, call, entry)
    elif is_new:
        call.status = "due" if call.due_at is None else "waiting"
        function.save(call)
    else:
        return False
    return True


def _has_failed_in(call: CallRecord, token: str | None) -> bool:
    return call.failure is not None and call.token == token


def _fail_attempt(function: Function, call: CallRecord, entry: Entry) -> None:
    assert entry.error is not None and function.token is not None
    run, retry = function.run, _retry_of(function, entry)
    message = retries.shortened(entry.error.message) or "the call gave no message"
    call.attempts += 1
    failure = Failure("handler_error", message)
    asked_for_ms = milliseconds(entry.error.retry_after_seconds or 0)
    keys.hold_back(run, function.step, asked_for_ms, retry)
    if not entry.error.retryable or call.attempts >= retry.max_attempts:
        function.fail(call, failure)
        return
    chance = retries.chance_of(function.token)
    call.due_at = run.now + retries.retry_delay(retry, call.attempts, chance, asked_for_ms)
    call.status, call.failure = "waiting", failure
    function.save(call)
    error, retry_at = steps.describe(failure), format_time(call.due_at)
    function.note("call_attempt_failed", call, attempt=call.attempts, error=error, retryAt=retry_at)


def _retry_of(function: Function, entry: Entry) -> Retry:
    """What the call does not say is as the step has it."""
    of_step = function.run.spec(function.step).retry
    own = {key: v for key, v in asdict(entry.retry).items() if v is not None} if entry.retry else {}
    # The step's ceiling must not cut short a first delay that was asked for.
    ceiling = max(of_step.max_delay_ms, own.get("base_delay_ms", 0))
    return replace(of_step, **{"max_delay_ms": ceiling, **own})


def _begin(function: Function, call: CallRecord, entry: Entry) -> None:
    """A call that was abandoned and is awaited again keeps its time, unless a repair reset it."""
    run, data = function.run, None
    if call.started_at is None:
        call.started_at = run.now
        if entry.sleep:
            seconds, until = entry.sleep.seconds, entry.sleep.until
            call.due_at = parse_time(until) if until else run.now + milliseconds(seconds or 0)
        elif entry.wait:
            timeout = entry.wait.timeout_seconds
            call.signals = _declared(function, call, entry.wait.signals)
            call.due_at = None if timeout is None else run.now + milliseconds(timeout)
        elif entry.links:
            signals = _declared(function, call, entry.links.signals)
            function.complete(call, give_links(function, call, signals))
            return
        elif entry.kind is None and call.child is None:
            problem = f"{_named(call)} is not open, so it must be declared in full"
            raise Mistake("call_mismatch", problem)
    if call.kind == "wait":
        call.wait_id = f"wait_{secrets.token_hex(12)}"
    if call.kind == "workflow":
        call.due_at = run.now
        if entry.workflow and entry.data and call.child is None:
            call.workflow, data = entry.workflow.id, entry.data
            function.require_room(call, data)
    function.save(call, data)
    if call.kind != "workflow":  # That is noted once its child has started.
        until = format_optional_time(call.due_at)
        function.note("call_waiting", call, until=until, signals=call.signals or None)
        function.settle(call)


def give_links(function: Function, call: CallRecord, signals: Iterable[str]) -> str:
    """Returns the call's output."""
    if problem := links.problem(function.run):
        raise Mistake("invalid_input", problem)
    address = address_of(function.step, key_of(call.name, call.n))
    call.signals = tuple(signals)
    return jsontext.dump(links.make(function.run, function.step, call.number, address, signals))


def _declared(function: Function, call: CallRecord, signals: list[str]) -> tuple[str, ...]:
    declared = function.run.spec(function.step).signals
    if unknown := [name for name in signals if name not in declared]:
        raise Mistake(
            "unknown_signal",
            f"{_named(call)} names the signal {quoted(unknown[0])}, which the step does not list. "
            f"Add it to 'signals' under '{function.step.name}' in the workflow file.",
        )
    return tuple(dict.fromkeys(signals))


def _named(call: CallRecord) -> str:
    return f"call {quoted(call.name)} number {call.n}"

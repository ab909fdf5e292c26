"""One task's calls within one change: how each ends, and what the task then waits for.

While its calls wait, a task has one row in the task table, with the earliest of their times and
all of their signals.
"""

import math
from collections.abc import Container
from dataclasses import replace
from typing import Literal

from foliot.common.jsontext import Json
from foliot.engine.rules import steps
from foliot.engine.run.run import Run
from foliot.engine.values import payloads
from foliot.store.runs.calls import CallRecord
from foliot.store.runs.records import CallCounts, Failure, Reason, StepRecord, TaskRecord


class Mistake(Exception):
    """The function did something that no retry would mend, so its step fails for good."""

    def __init__(self, error_class: str, message: str) -> None:
        self.failure = Failure(error_class, message)


def address_of(step: StepRecord, key: str) -> str:
    """Names one call's wait, so that a signal can go to it alone. A `wait` step's is its name."""
    return f"{step.name}:{step.item}:{key}"


class Function:
    def __init__(self, run: Run, step: StepRecord) -> None:
        self.run = run
        self.step = step
        self.rows = run.source.calls(step)
        self.counts = step.call_counts = step.call_counts or CallCounts()
        self.token = step.task.token if step.task else None
        run.touch(step)

    def note(self, event: str, call: CallRecord, **detail: Json) -> None:
        named = {"name": call.name, "n": call.n}
        self.run.note(event, self.step, call=named, kind=call.kind, **detail)

    def save(self, call: CallRecord, data: str | None = None) -> None:
        if data is not None:
            size = len(data.encode())
            self.counts.data_bytes += size - call.data_bytes
            call.data_bytes = size
        call.token, self.counts.has_moved = self.token, 1
        # A new call counts only now, since one that is refused is never saved.
        self.counts.total = max(self.counts.total, call.number)
        self.rows.save(call, data)

    def require_room(self, call: CallRecord, data: str) -> None:
        size = self.counts.data_bytes - call.data_bytes + len(data.encode())
        try:
            payloads.require_within(size, payloads.MAX_CALL_BYTES, "its calls' outputs would be")
        except payloads.TooLarge as error:
            remedy = "Return less from each call, or move part of the work to a child run."
            raise Mistake("output_too_large", f"{error}. {remedy}") from None

    def complete(self, call: CallRecord, output: str, **detail: Json) -> None:
        self.require_room(call, output)
        self.end(call, "completed", output)
        self.note("call_completed", call, **detail)

    def fail(self, call: CallRecord, failure: Failure) -> None:
        call.failure = failure
        self.counts.error_bytes += len(failure.message.encode())
        self.end(call, "failed", "null")
        self.note("call_failed", call, attempt=call.attempts or None, error=steps.describe(failure))

    def end(self, call: CallRecord, status: Literal["completed", "failed"], data: str) -> None:
        call.failure = call.failure if status == "failed" else None
        self.counts.open -= call.is_open
        self.counts.ended += 1
        call.status, call.due_at, call.ended_at = status, None, self.run.now
        call.ended_number = call.ended_number or self.counts.ended
        self.save(call, data)
        # The function has got further, so its own failures no longer count.
        self.step.attempts, self.step.failure = int(self.step.status == "running"), None

    def catch_up(self, listed: Container[str] | None = None) -> list[CallRecord]:
        """End the calls whose time, signal or child has come. Returns those that stay open.

        A function that is running may have given up a wait, which must not swallow a signal. So
        in a request of its own, only the waits that it has `listed` can end.
        """
        calls = self.rows.open() if self.counts.open else []
        waits = [call for call in calls if call.kind == "wait"]
        stored = {signal.name for signal in self.run.source.stored_signals()} if waits else set()
        answered = {call.key for call in waits if not stored.isdisjoint(call.signals)}
        started = [call.child for call in calls if call.child and call.due_at is None]
        ended = self.run.source.ended_children(started) if started else {}

        def moment(call: CallRecord) -> float:
            if call.kind == "wait" and listed is not None and call.key not in listed:
                return math.inf
            if call.kind == "workflow":
                return ended[call.child][0] if call.child in ended else math.inf
            due_at = math.inf if call.due_at is None else call.due_at
            return min(due_at, self.run.now) if call.key in answered else due_at

        for call in sorted((call for call in calls if moment(call) <= self.run.now), key=moment):
            if call.child:
                result = self.run.source.result_of_child(ended[call.child][1])
                if isinstance(result, Failure):
                    self.fail(call, result)
                else:
                    self.complete(call, result)
            else:
                self.settle(call, may_have_signal=call.key in answered)
        calls = [call for call in calls if call.is_open]
        self._show_worst_failure(calls)
        return calls

    def settle(self, call: CallRecord, *, may_have_signal: bool = True) -> None:
        """End a sleep or a wait, or bring a `run` due, if it is time."""
        if call.kind == "wait" and may_have_signal:
            address = address_of(self.step, call.key)
            if signal := self.run.source.take_signal(call.signals, address):
                self.complete(call, steps.signal_as_output(*signal), signal=signal[0])
                return
        if call.status != "waiting" or call.due_at is None or call.due_at > self.run.now:
            return
        if call.kind == "run":
            call.status, call.due_at, self.counts.has_moved = "due", None, 1
            self.rows.save(call)  # With its token as it was, by which a repeated error is known.
        elif call.kind != "workflow":
            self.complete(call, "null")

    def _show_worst_failure(self, open_calls: list[CallRecord]) -> None:
        failing = (call for call in open_calls if call.failure)
        worst = max(failing, key=lambda call: call.attempts, default=None)
        self.counts.failures = worst.attempts if worst else 0
        if worst and worst.failure:
            self.step.failure = replace(worst.failure, call=(worst.name, worst.n))
        elif self.step.failure and self.step.failure.call:
            self.step.failure = None

    @property
    def has_news(self) -> bool:
        """A call has ended that the function has not been told of."""
        return self.counts.ended > self.counts.shown

    def go_on(self, open_calls: list[CallRecord], *, children_are_watched: bool = False) -> None:
        """Between attempts: have the task sent again, or have it wait for its calls.

        `children_are_watched` says that the end of a child cannot have been missed.
        """
        run, step = self.run, self.step
        children = [call for call in open_calls if call.kind == "workflow"]
        is_due = any(call.status == "due" for call in open_calls)
        # A child that is being undone is only looked at now and then, which holds nothing up.
        has_children_to_start = any(
            call.due_at is not None and (call.due_at <= run.now or not call.attempts)
            for call in children
        )
        if (self.has_news or is_due or not open_calls) and not has_children_to_start:
            steps.enqueue(run, step, run.now)
            return
        times = [call.due_at for call in open_calls if call.due_at is not None]
        times += [run.now] if children and not children_are_watched else []
        signals = tuple(sorted({name for call in open_calls for name in call.signals}))
        reason: Reason | None = None
        if children:
            reason = "child"
        elif not self.counts.failures:
            reason = "signal" if signals else "sleep"
        if not self.counts.failures:
            step.failure = None
        due_at = min(times, default=None)
        steps.wait(run, step, TaskRecord("waiting", due_at, reason=reason, signals=signals))

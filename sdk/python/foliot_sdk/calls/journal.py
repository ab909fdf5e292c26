"""A task's calls during one attempt: what Foliot has, and what it has yet to be told."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, NoReturn

from foliot_sdk import values
from foliot_sdk.calls.asks import Ask
from foliot_sdk.calls.current import is_inside_a_call
from foliot_sdk.running.outcomes import Completed, Failed, Outcome, log, raised
from foliot_sdk.task import Task

Entry = dict[str, Any]
Record = dict[str, Any]

_LONGEST_NAME = 128
_ANSWER_BYTES = 2 * 1024 * 1024
_METHODS = {"workflow": "child"}


class Unwind(asyncio.CancelledError):
    """Takes the function off the stack. It is no `Exception`, so that handlers let it pass."""


class Key(NamedTuple):
    name: str
    n: int
    is_links: bool = False

    def __str__(self) -> str:
        return f"call '{self.name}' #{self.n}"

    @property
    def entry(self) -> Entry:
        """Says that the call is still awaited, or that a run is ready to start."""
        return {"name": self.name, "n": self.n}


@dataclass(frozen=True)
class Pending:
    """A call that the function has made, and has no result of yet."""

    key: Key
    ask: Ask
    members: dict[str, Any]


class Journal:
    def __init__(self, task: Task[Any], seconds: float) -> None:
        self.task = task
        self.records: dict[Key, Record] = {}
        self.ended: dict[Key, int] = {}
        """The place of each call in the order of ending."""
        self.unsent: dict[Key, Entry] = {}
        self.verdict: Outcome | None = None
        """Once set, it is the attempt's outcome, whatever the function goes on to do."""
        self.on_failure: Callable[[], object] = lambda: None
        self.may_proceed = True
        self._counts: Counter[str] = Counter()
        self._tried: set[Key] = set()
        self._deadline = time.monotonic() + seconds
        self._half_time = time.monotonic() + seconds / 2
        self.learn(task._json.get("calls") or ())

    def learn(self, records: Iterable[Record]) -> list[Key]:
        """Returns those that have newly ended."""
        news = []
        for record in records:
            key = Key(record["name"], record["n"], record["kind"] == "links")
            if key not in self.ended:
                self.records[key] = record
                if record["status"] in ("completed", "failed"):
                    self.ended[key] = len(self.ended)
                    news.append(key)
        return news

    def recorded(self) -> list[Record]:
        ended = [self.records[key] for key in self.ended]
        return ended + [record for key, record in self.records.items() if key not in self.ended]

    def open(self, ask: Ask) -> Pending:
        """Count a call, and check it."""
        if self.verdict:
            raise Unwind
        name = ask.name
        if not (isinstance(name, str) and 0 < len(name) <= _LONGEST_NAME and name.isprintable()):
            self.refuse(
                f"a call's first argument is its name, of 1 to {_LONGEST_NAME} printable "
                f"characters, not {name!r:.150}."
            )
        if is_inside_a_call(self.task):
            self.refuse(
                f"call '{name}' was made inside another call, which a replay does not enter. "
                "Make it from the step, or call the outer function without task.run."
            )
        key = Key(name, self._counts[name] + 1, ask.kind == "links")
        self._counts[name] += not key.is_links
        record = self.records.get(key)
        if record and record["kind"] != ask.kind:
            was, now = (_METHODS.get(kind, kind) for kind in (record["kind"], ask.kind))
            self.refuse(
                f"{key} was recorded as a {was}, and is now a {now}. "
                "Give the new call another name, or rewind the run to that call."
            )
        is_settled = key in self.ended or (record and ask.kind != "run")
        return Pending(key, ask, {} if is_settled else self._members(key, ask))

    def _members(self, key: Key, ask: Ask) -> dict[str, Any]:
        try:
            members = ask.members()
        except values.NOT_JSON as error:
            self.refuse(f"{key} cannot be made: {error}.")
        declared = self.task._json.get("signals") or ()
        for signal in members.get(ask.kind, {}).get("signals", ()):
            if signal not in declared:
                self.refuse(
                    f"{key} names the signal '{signal}', which step '{self.task.step}' does not "
                    f"declare. Give the step `signals: [{', '.join([*declared, signal])}]` in "
                    "the workflow's file."
                )
        return members

    def declare(self, call: Pending) -> None:
        """Of any kind but a run."""
        if call.key not in self.records:
            self.unsent[call.key] = call.key.entry | call.members

    def begin(self, key: Key) -> bool:
        """Whether a run is to start now. A send's first always has the time, or none might."""
        record = self.records.get(key)
        is_late = self._tried and time.monotonic() > self._half_time
        if (record and record["status"] != "due") or is_late or not self.may_proceed:
            return False
        if self.verdict or self.task.abandoned.is_set():
            return False
        self._tried.add(key)
        return True

    def patience(self, seconds: float) -> float:
        """At most these, and few enough to leave time for an answer."""
        return min(seconds, max((self._deadline - time.monotonic()) / 2, 0.01))

    def batch(self, room: int = _ANSWER_BYTES) -> dict[Key, Entry]:
        """The unsent entries that fit in one request or answer, in order. At least one."""
        taken: dict[Key, Entry] = {}
        for key, entry in list(self.unsent.items()):
            room -= _size(entry)
            if room < 0 and taken:
                break
            taken[key] = entry
        return taken

    def hand_back(self, awaited: Iterable[Pending]) -> None:
        """Settle the attempt's answer. The caller then unwinds the function."""
        listed = {
            call.key: call.key.entry
            for call in awaited
            if call.key in self.records or call.ask.kind == "run"
        }
        room = _ANSWER_BYTES - len(values.dumps(list(listed.values())).encode())
        entries = self.batch(room)
        if any("output" in entry for key, entry in self.unsent.items() if key not in entries):
            log.warning(
                "the results of step '%s' of run %s do not fit in one answer, so some of its "
                "calls will run again. With a client, each is recorded as it ends.",
                self.task.step,
                self.task.run_id,
            )
        calls = [*entries.values(), *(e for key, e in listed.items() if key not in entries)]
        answer = values.dumps({"calls": calls, "resume": True}).encode()
        self.verdict = self.verdict or Completed(answer)

    def refuse(self, message: str) -> NoReturn:
        """Fail the step for good, for a mistake in its code."""
        if not self.verdict:
            log.error(
                "step '%s' of run %s: %s",
                self.task.step,
                self.task.run_id,
                message,
                stack_info=True,
            )
            self._fail_with(Failed(message, retryable=False))
        raise Unwind

    def fail(self, error: BaseException) -> None:
        """End the attempt as if the step had raised this."""
        self._fail_with(raised(error, self.task))

    def with_results(self, outcome: Outcome) -> Outcome:
        """A last answer also carries the runs that ended unrecorded, as far as they fit."""
        if not self.unsent:
            return outcome
        room = _ANSWER_BYTES - (len(outcome.members) if isinstance(outcome, Completed) else 0)
        calls = []
        for entry in filter(_is_result, list(self.unsent.values())):
            if (size := _size(entry)) <= room:
                calls.append(entry)
                room -= size
        if isinstance(outcome, Completed) and calls:
            return Completed(values.dumps(json.loads(outcome.members) | {"calls": calls}).encode())
        return replace(outcome, calls=calls) if isinstance(outcome, Failed) else outcome

    def _fail_with(self, outcome: Outcome) -> None:
        if not self.verdict:
            self.verdict = self.with_results(outcome)
            self.on_failure()


def _size(entry: Entry) -> int:
    """As a member of a list."""
    return len(json.dumps(entry, ensure_ascii=False).encode(errors="replace")) + 2


def _is_result(entry: Mapping[str, Any]) -> bool:
    return "output" in entry or "error" in entry

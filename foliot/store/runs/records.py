"""Rows as the engine works on them.

Those that every step makes are a `Struct`, which is built in a fifth of a dataclass's time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, final

from msgspec import Struct

RunStatus = Literal["running", "completed", "failed", "cancelled"]
StepStatus = Literal["pending", "waiting", "running", "completed", "failed", "skipped", "cancelled"]
UndoCause = Literal["failed", "cancelled", "timeout"]
SkipCause = Literal["condition", "rule", "upstream_failure", "by_hand"]
Phase = Literal["push", "pull", "pushing", "claimed", "waiting", "check", "decide"]
"""Who acts next on an open step. It is the same for every kind of step.

push, pull: ready to be sent or claimed. pushing, claimed: an attempt is in flight. waiting: its
kind acts when it is due. check: a child's parameters must be checked first. decide: a large change
stopped short of this step, and goes on from here.
"""
Reason = Literal["sleep", "signal", "child"]

WHOLE_STEP = -1
"""In an `item` column: the step itself rather than one of its items."""

STUCK_AFTER_FAILURES = 3


@dataclass(frozen=True, slots=True)
class Failure:
    error_class: str
    message: str
    status: int | None = None
    """With `body`, the start of the handler's reply."""
    body: str | None = None
    call: tuple[str, int] | None = None
    """The name and `n` of the call that is to blame."""


class Parent(Struct, frozen=True):
    """Where a child run belongs."""

    root_id: int
    run_uuid: str
    step: str
    item: int
    depth: int
    ordinal: int


class RunRecord(Struct, kw_only=True):
    id: int = 0
    uuid: str
    app_id: str
    workflow: str
    version_id: int
    status: RunStatus = "running"
    created_at: int
    ended_at: int | None = None
    open_steps: int
    last_event: int = 0
    revision: int = 0
    """Grows with each change to the run or its steps."""
    state_version: int = 0
    failure: Failure | None = None
    failed_step: str | None = None
    key: str | None = None
    idempotency_key: str | None = None
    params: str
    """JSON text, like `state`. Either is "" if it is long and has not been asked for yet."""
    params_bytes: int
    state: str = "{}"
    state_bytes: int = 2
    place: Literal["waiting", "holding"] | None = None
    """Whether it has a place under its concurrency key, or waits for one."""
    parent: Parent | None = None
    scheduled_at: int | None = None
    traceparent: str | None = None
    undoing: UndoCause | None = None
    """Set while it is being undone, and for as long as an undo stands failed."""
    reopened_at: int | None = None


@final
class TaskRecord(Struct, frozen=True):
    """An open step's row in the task table: what it waits for, or who is working on it."""

    phase: Phase
    due_at: int | None
    """When it may start, wakes up, or expires."""
    paused: bool = False
    holder: str | None = None
    """The process whose push is in flight."""
    token: str | None = None
    deadline: int | None = None
    signals: tuple[str, ...] = ()
    limit_id: str | None = None
    """The limit that it is under, if any."""
    crowd: int = 0
    """Grows with the tasks of the same run that were ahead of it. See `due_work.Line`."""
    faults: int = 0
    """How often in a row Foliot itself has failed on it."""
    reason: Reason | None = None
    """What it waits for, unless that is only its turn."""
    state_version: int | None = None
    """Of the state that it was sent. A function that has calls is sent the same one again."""


@dataclass(slots=True)
class ItemCounts:
    """How far a `for_each` step has come. It is read and written for every item, so it is small."""

    total: int
    first_unopened: int = 0
    opened_beyond: int = 0
    """A bit for each index from `first_unopened` on. Only a repair leaves such gaps."""
    open: int = 0
    failed: int = 0
    output_bytes: int = 0
    state_version: int = 0
    """The version of the run's state when the list was read."""
    task_bytes: int = 0
    """The size of the largest item, plus that of what held the list, without the list."""

    @property
    def pending(self) -> int:
        return self.total - self.first_unopened - self.opened_beyond.bit_count()

    def unopened(self, after: int) -> Iterator[int]:
        for index in range(max(self.first_unopened, after + 1), self.total):
            if not self.opened_beyond >> (index - self.first_unopened) & 1:
                yield index

    def mark_opened(self, index: int) -> None:
        bits = self.opened_beyond | 1 << (index - self.first_unopened)
        without_gap = (bits ^ (bits + 1)).bit_length() - 1
        self.first_unopened += without_gap
        self.opened_beyond = bits >> without_gap


@dataclass(slots=True)
class CallCounts:
    """How far a function has come, so that recording a call need not read the earlier ones."""

    total: int = 0
    open: int = 0
    data_bytes: int = 0
    error_bytes: int = 0
    ended: int = 0
    """Calls are numbered as they end, and this is the latest number."""
    shown: int = 0
    """Up to which of those numbers the latest attempt has been told."""
    shown_before: int = 0
    """The same, before the last request that recorded anything. A repeat is answered from here."""
    failures: int = 0
    """Of the open call that has failed most often."""
    has_moved: int = 0
    """Whether anything was recorded since the latest attempt began."""
    is_held_back: int = 0
    """Whether the step's limit had no room for that attempt's next `run`."""


class StepRecord(Struct):
    name: str
    item: int = WHOLE_STEP
    status: StepStatus = "pending"
    open_dependencies: int = 0
    attempts: int = 0
    task_id: str | None = None
    answer: str | None = None
    """The last answer through the task routes, by which a repeat of it is known."""
    skip_cause: SkipCause | None = None
    skip_reason: str | None = None
    output_bytes: int = 0
    """Zero if the output is null."""
    started_at: int | None = None
    ended_at: int | None = None
    failure: Failure | None = None
    task: TaskRecord | None = None
    child: str | None = None
    """The id of the run that it started."""
    item_counts: ItemCounts | None = None
    call_counts: CallCounts | None = None
    has_acted: bool = False
    """It was sent under its present task id, or its child completed. So there is work to undo."""
    undone: bool = False
    stays_skipped: bool = False
    """It was skipped by hand, and is open only so that its dependents wait for earlier steps."""

    @property
    def failures(self) -> int:
        """Of an open step: the attempts that have failed so far."""
        return self.attempts - (self.status == "running")

    @property
    def setbacks(self) -> int:
        """Failures in a row, its own or a call's. A fault in Foliot is enough to make it stuck."""
        if self.task and self.task.faults:
            return max(self.failures, STUCK_AFTER_FAILURES)
        if self.call_counts is None:
            return self.failures
        is_waiting_on_calls = self.task is not None and self.task.phase == "waiting"
        return max(self.call_counts.failures, 0 if is_waiting_on_calls else self.failures)


class TaskRef(Struct, frozen=True):
    run_id: int
    item: int
    name: str


@dataclass(frozen=True, slots=True)
class HeldPush:
    ref: TaskRef
    holder: str
    token: str


class Handler(Struct, frozen=True):
    """Where an app's tasks are pushed, and the sealed secrets that sign them."""

    url: str | None
    secret: str
    previous_secret: str | None
    rollover_ends_at: int | None

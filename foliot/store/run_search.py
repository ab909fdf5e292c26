"""Finding runs by filter, newest first."""

from dataclasses import dataclass
from typing import Any

from peewee import SQL, Tuple, fn

from foliot.clock import MINUTE
from foliot.store.models.runs import Run, Step, Task
from foliot.store.text import digest, escape
from foliot.store.transaction import Transaction

STUCK_AFTER_FAILURES = 3
STUCK_AFTER_MINUTES = 5

Position = tuple[int, int]
"""A run's `created_at` and `id`."""


@dataclass(frozen=True, kw_only=True)
class RunFilter:
    status: tuple[str, ...] = ()
    workflow: str | None = None
    step: str | None = None
    """A step that is waiting, running or failed."""
    key: str | None = None
    idempotency_key: str | None = None
    error_class: str | None = None
    error_contains: str | None = None
    stuck: bool | None = None
    waiting_for: str | None = None
    """A waiting reason, or the name of a signal."""
    created_after: int | None = None
    created_before: int | None = None
    ended_after: int | None = None
    ended_before: int | None = None


def search(
    tx: Transaction, apps: Any, wanted: RunFilter, *, before: Position | None, limit: int
) -> list[Run]:
    """`apps` is an app's id, a query that selects ids, or None for every app."""
    conditions = _about_the_run(wanted) + _about_its_steps(wanted, tx.now)
    if apps is not None:
        conditions.append(Run.app_id == apps if isinstance(apps, str) else Run.app_id.in_(apps))
    if before is not None:
        conditions.append(Tuple(Run.created_at, Run.id) < Tuple(*before))
    query = Run.select(Run.id, Run.uuid, Run.created_at)
    if conditions:
        query = query.where(*conditions)
    return tx.select(query.order_by(Run.created_at.desc(), Run.id.desc()).limit(limit))


def is_stuck(now: int) -> Any:
    overdue = Task.due_at <= now - STUCK_AFTER_MINUTES * MINUTE
    return (Task.failures >= STUCK_AFTER_FAILURES) | overdue


def _about_the_run(wanted: RunFilter) -> list[Any]:
    conditions: list[Any] = []
    statuses = wanted.status
    if wanted.stuck or wanted.waiting_for is not None:
        conditions.append(Run.status == "running")
    elif not statuses and _names_a_step(wanted):
        statuses = ("running", "failed", "cancelled")
    if statuses:
        conditions.append(Run.status.in_(statuses))
    if conditions and ("completed" not in statuses):
        conditions.append(SQL("status <> 'completed'"))
    if wanted.workflow is not None:
        conditions.append(Run.workflow == escape(wanted.workflow))
    if wanted.key is not None:
        conditions.append(Run.key_digest == digest(wanted.key))
    if wanted.idempotency_key is not None:
        conditions.append(Run.idempotency_digest == digest(wanted.idempotency_key))
    for column, after, until in (
        (Run.created_at, wanted.created_after, wanted.created_before),
        (Run.ended_at, wanted.ended_after, wanted.ended_before),
    ):
        if after is not None:
            conditions.append(column > after)
        if until is not None:
            conditions.append(column < until)
    return conditions


def _names_a_step(wanted: RunFilter) -> bool:
    return (wanted.step, wanted.error_class, wanted.error_contains) != (None, None, None)


def _about_its_steps(wanted: RunFilter, now: int) -> list[Any]:
    """`step` narrows the other filters to that one step."""
    conditions: list[Any] = []
    name = escape(wanted.step)
    if _names_a_step(wanted):
        at_step = [Step.run == Run.id, Step.status.in_(("waiting", "running", "failed"))]
        if name is not None:
            at_step.append(Step.name == name)
        found: Any = fn.EXISTS(Step.select(SQL("1")).where(*at_step, *_has_error(Step, wanted)))
        if name is None:
            # A run that failed to spawn has an error, and no step that does.
            for_the_run = Run.error_step.is_null()
            for condition in _has_error(Run, wanted):
                for_the_run &= condition
            found |= for_the_run
        conditions.append(found)

    def has_task(condition: Any) -> Any:
        tasks = Task.select(SQL("1")).where(Task.run == Run.id, condition)
        return fn.EXISTS(tasks if name is None else tasks.where(Task.name == name))

    if wanted.stuck is not None:
        conditions.append(has_task(is_stuck(now)) if wanted.stuck else ~has_task(is_stuck(now)))
    if wanted.waiting_for == "dependencies":
        begun = Task.select(fn.COUNT(SQL("*"))).where(Task.run == Run.id, Task.item < 0)
        conditions.append(Run.open_steps > begun)
    elif wanted.waiting_for is not None:
        conditions.append(has_task(_waits_for(wanted.waiting_for, now)))
    return conditions


def _has_error(table: type[Run] | type[Step], wanted: RunFilter) -> list[Any]:
    conditions = []
    if wanted.error_class is not None:
        conditions.append(table.error_class == escape(wanted.error_class))
    if wanted.error_contains is not None:
        text = escape(wanted.error_contains)
        found = fn.LOWER(table.error_message).contains(text)
        if table is Step:
            found |= fn.LOWER(Step.error_body).contains(text)
        conditions.append(found)
    return conditions


def _waits_for(reason: str, now: int) -> Any:
    ready = ~Task.paused & ((Task.due_at <= now) | (Task.failures == 0))
    by_reason = {
        "queued": (Task.queue == "push") & ready,
        "worker": (Task.queue == "pull") & ready,
        "retry": Task.queue.in_(("push", "pull")) & ~Task.paused & ~ready,
        "paused": Task.paused,
        "sleep": Task.queue == "sleep",
        "signal": Task.queue == "signal",
    }
    awaited = f" {escape(reason)} "
    by_name = fn.REPLACE(Task.signals, awaited, "") != Task.signals  # LIKE would ignore case.
    return by_reason[reason] | by_name if reason in by_reason else by_name

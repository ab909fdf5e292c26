"""What an app's health is made of. Nothing here reads a completed run."""

from typing import Any, NamedTuple

from peewee import SQL, fn

from foliot.store.db.transaction import Transaction
from foliot.store.flow import due_work
from foliot.store.models.runs import IS_PULL, IS_PUSH, LastPush, Run, Task
from foliot.store.search import run_indexes
from foliot.store.search.run_search import is_stuck

# Each is the condition of one partial index.
_QUEUES = {"queued": IS_PUSH, "worker": IS_PULL, "paused": "paused"}
_COUNT = fn.COUNT(SQL("*"))


class Due(NamedTuple):
    """The tasks of one step that could start now, were they taken or resumed."""

    since: int
    workflow: str
    step: str
    reason: str
    tasks: int


def backlog(tx: Transaction, app_id: str) -> list[Due]:
    found = []
    for reason in _QUEUES:
        query = Task.select(fn.MIN(Task.due_at), Task.workflow, Task.name, _COUNT).where(
            _in_queue(tx, app_id, reason), Task.due_at <= tx.now
        )
        rows = tx.select(query.group_by(Task.workflow, Task.name).tuples())
        found += [
            Due(since, workflow, step, reason, count) for since, workflow, step, count in rows
        ]
    return found


def first_run_of(tx: Transaction, app_id: str, due: Due) -> str:
    task = Task.select(Task.run).where(
        _in_queue(tx, app_id, due.reason),
        Task.workflow == due.workflow,
        Task.name == due.step,
        Task.due_at == due.since,
    )
    uuid: str = tx.first(Run.select(Run.uuid).where(Run.id == task.limit(1))).uuid
    return uuid


def last_push(tx: Transaction, app_id: str) -> LastPush | None:
    return tx.get(LastPush, LastPush.app_id == app_id)


def count_running(tx: Transaction, app_id: str) -> int:
    count: int = tx.first(_running(app_id).select(_COUNT).tuples())[0]
    return count


def count_stuck(tx: Transaction, app_id: str) -> int:
    query = Task.select(fn.COUNT(Task.run.distinct()))
    count: int = tx.first(query.where(of_running_run(app_id), is_stuck(tx.now)).tuples())[0]
    return count


def _in_queue(tx: Transaction, app_id: str, reason: str) -> Any:
    if reason != "queued":
        return SQL(_QUEUES[reason]) & (Task.app_id == app_id)
    lines = [line.text for line in due_work.PUSHES.heads(tx) if line.app_id == app_id]
    return SQL(IS_PUSH) & Task.line.in_(lines)


def _running(app_id: str) -> Any:
    return Run.select(Run.id).where(*run_indexes.not_completed("running", app_id).conditions)


def of_running_run(app_id: str) -> Any:
    # OFFSET keeps Postgres from making this a join, for which it may read every run in id order.
    return Task.run.in_(_running(app_id).offset(0))


def signal_waits(
    tx: Transaction, app_id: str, most: int
) -> tuple[int, list[tuple[str, int | None]]]:
    """How many runs wait for a signal, and the id and timeout of those that time out first."""
    waits = of_running_run(app_id), Task.phase == "waiting", Task.signals.is_null(False)
    total = tx.first(Task.select(fn.COUNT(Task.run.distinct())).where(*waits).tuples())[0]
    until = fn.MIN(Task.due_at)
    query = Task.select(Run.select(Run.uuid).where(Run.id == Task.run), until).where(*waits)
    nearest = query.group_by(Task.run).order_by(until.is_null(), until, Task.run).limit(most)
    return total, tx.select(nearest.tuples()) if total else []

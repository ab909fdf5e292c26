"""What an app's health is made of. Nothing here reads a completed run."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from peewee import SQL, fn

from foliot.store.db.transaction import Transaction
from foliot.store.flow import due_work
from foliot.store.models.runs import IS_PULL, IS_PUSH, LastPush, Run, Step, Task
from foliot.store.search import run_indexes
from foliot.store.search.run_indexes import Ages
from foliot.store.search.run_search import is_stuck

MAX_FAILED_RUNS = 10_000
"""Failed runs stay until they are purged, so only the newest are counted."""
MAX_FAILURE_GROUPS = 100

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


@dataclass
class FailureGroup:
    workflow: str
    step: str | None
    error_class: str
    failed: int = 0
    retrying: int = 0
    sample_id: int = 0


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
    count: int = tx.first(query.where(_of_running_run(app_id), is_stuck(tx.now)).tuples())[0]
    return count


def failures(tx: Transaction, app_id: str) -> tuple[list[FailureGroup], bool]:
    """The largest groups first, and whether a limit has left any failure out."""
    groups: dict[tuple[Any, ...], FailureGroup] = {}
    for *key, count, newest in tx.select(_retrying(app_id)):
        groups[tuple(key)] = FailureGroup(key[0], key[1], key[2], 0, count, newest)
    failed_runs = run_indexes.not_completed("failed", app_id).select(
        Ages(None, None), Run.id, Run.workflow, Run.error_step, Run.error_class
    )
    for *key, count, newest in tx.select(_grouped(failed_runs.limit(MAX_FAILED_RUNS), _COUNT)):
        group = groups.setdefault(tuple(key), FailureGroup(*key))
        group.failed, group.sample_id = count, max(group.sample_id, newest)
    has_more = len(groups) > MAX_FAILURE_GROUPS or (
        sum(group.failed for group in groups.values()) == MAX_FAILED_RUNS
        and tx.first(failed_runs.offset(MAX_FAILED_RUNS)) is not None
    )
    ranked = sorted(
        groups.values(), key=lambda g: (g.failed + g.retrying, g.sample_id), reverse=True
    )
    return ranked[:MAX_FAILURE_GROUPS], has_more


def sample(tx: Transaction, group: FailureGroup) -> tuple[str, str]:
    """The id of the group's newest run, and its message."""
    run = tx.first(Run.select(Run.uuid, Run.error_message).where(Run.id == group.sample_id))
    step = tx.first(
        Step.select(Step.error_message).where(
            Step.run == group.sample_id,
            Step.name == group.step,
            Step.error_class == group.error_class,
        )
    )
    return run.uuid, (step or run).error_message


def _in_queue(tx: Transaction, app_id: str, reason: str) -> Any:
    if reason != "queued":
        return SQL(_QUEUES[reason]) & (Task.app_id == app_id)
    lines = [line.text for line in due_work.PUSHES.heads(tx) if line.app_id == app_id]
    return SQL(IS_PUSH) & Task.line.in_(lines)


def _running(app_id: str) -> Any:
    return Run.select(Run.id).where(*run_indexes.not_completed("running", app_id).conditions)


def _of_running_run(app_id: str) -> Any:
    # OFFSET keeps Postgres from making this a join, for which it may read every run in id order.
    return Task.run.in_(_running(app_id).offset(0))


def _retrying(app_id: str) -> Any:
    # Not a join, which Postgres might answer by reading the steps of every run.
    error_class = Step.select(Step.error_class).where(
        Step.run == Task.run, Step.item == Task.item, Step.name == Task.name
    )
    tasks = Task.select(
        Task.run.alias("id"),
        Task.workflow,
        Task.name.alias("error_step"),
        error_class.alias("error_class"),
    )
    failing = tasks.where(_of_running_run(app_id), Task.failures > 0)
    return _grouped(failing, fn.COUNT(failing.c.id.distinct()))


def _grouped(failing: Any, runs: Any) -> Any:
    rows = failing.c
    key = (rows.workflow, rows.error_step, rows.error_class)
    query = failing.select_from(*key, runs, fn.MAX(rows.id))
    return query.where(rows.error_class.is_null(False)).group_by(*key).tuples()

"""An app's failed and retrying runs, by workflow, step and class, and then by cause."""

from dataclasses import dataclass, field
from typing import Any

from peewee import SQL, fn

from foliot.store.db.text import unescape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.runs import Run, Step, Task
from foliot.store.search import run_indexes
from foliot.store.search.app_health import of_running_run
from foliot.store.search.failure_filter import FailureKey, cause_in, of_its_step
from foliot.store.search.run_indexes import Ages

MAX_FAILED_RUNS = 10_000
"""Failed runs stay until they are purged, so only the newest are counted."""
MAX_GROUPS = 100
MAX_CAUSES = 10

_SAMPLE = Statement("""
    SELECT uuid, CASE WHEN status = 'failed' THEN error_message ELSE (
        SELECT error_message FROM step
        WHERE run_id = :id AND name || '' = :step AND error_class || '' = :error_class
          AND coalesce(error_cause, '0') = :cause
        LIMIT 1
    ) END FROM run WHERE id = :id
""")


@dataclass
class Counted:
    workflow: str
    key: FailureKey
    failed: int = 0
    retrying: int = 0
    newest: int = 0
    """The row of the newest run, whose id and message follow."""
    run_uuid: str = ""
    message: str = ""


@dataclass
class Group(Counted):
    causes: list[Counted] = field(default_factory=list)
    has_more_causes: bool = False


def of_app(tx: Transaction, app_id: str) -> tuple[list[Group], bool]:
    """The largest groups first, and whether a limit has left any failure out."""
    failed_runs = run_indexes.not_completed("failed", app_id)
    places = failed_runs.select(Ages(None, None), Run.created_at, Run.id)
    left_out = tx.first(places.offset(MAX_FAILED_RUNS).tuples())
    cause_column = cause_in(Run).alias("cause")
    failed = failed_runs.select(
        Ages(None, None), Run.id, Run.workflow, Run.error_step, Run.error_class, cause_column
    ).limit(MAX_FAILED_RUNS)

    groups: dict[tuple[Any, ...], Group] = {}
    causes: dict[tuple[Any, ...], Counted] = {}

    def tally(row: tuple[Any, ...]) -> tuple[Group, Counted]:
        workflow, step, error_class, cause, _, newest = row
        if row[:3] not in groups:
            groups[row[:3]] = Group(workflow, FailureKey(step, error_class, None, left_out))
        if row[:4] not in causes:
            causes[row[:4]] = Counted(workflow, FailureKey(step, error_class, cause, left_out))
            groups[row[:3]].causes.append(causes[row[:4]])
        both = groups[row[:3]], causes[row[:4]]
        for counted in both:
            counted.newest = max(counted.newest, newest)
        return both

    for row in tx.select(_grouped(failed, fn.COUNT(SQL("*")), by_cause=True)):
        for counted in tally(row):
            counted.failed += row[-2]
    retrying = _retrying(app_id)
    runs = fn.COUNT(retrying.c.id.distinct())
    for row in tx.select(_grouped(retrying, runs, by_cause=True)):
        tally(row)[1].retrying = row[-2]
    # Not the sum of its causes, since the items of one run may have several.
    for row in tx.select(_grouped(retrying, runs, by_cause=False)):
        groups[row[:3]].retrying = row[-2]

    ranked = sorted(groups.values(), key=_size, reverse=True)[:MAX_GROUPS]
    _add_samples(tx, ranked)
    return ranked, left_out is not None or len(groups) > MAX_GROUPS


def _size(counted: Counted) -> tuple[int, int]:
    return counted.failed + counted.retrying, counted.newest


def _add_samples(tx: Transaction, groups: list[Group]) -> None:
    wanted: list[tuple[Counted, FailureKey]] = []
    for group in groups:
        wanted.append((group, max(group.causes, key=lambda cause: cause.newest).key))
        group.has_more_causes = len(group.causes) > MAX_CAUSES
        group.causes = sorted(group.causes, key=_size, reverse=True)[:MAX_CAUSES]
        wanted += [(cause, cause.key) for cause in group.causes]
    each = [
        {"id": counted.newest, "step": key.step, "error_class": key.error_class, "cause": key.cause}
        for counted, key in wanted
    ]
    for (counted, _), [(uuid, message)] in zip(wanted, tx.read_each(_SAMPLE, each), strict=True):
        counted.run_uuid, counted.message = uuid, unescape(message)


def _retrying(app_id: str) -> Any:
    tasks = Task.select(
        Task.run.alias("id"),
        Task.workflow,
        Task.name.alias("error_step"),
        of_its_step(Step.error_class).alias("error_class"),
        of_its_step(cause_in(Step)).alias("cause"),
    )
    return tasks.where(of_running_run(app_id), Task.failures > 0)


def _grouped(failing: Any, runs: Any, *, by_cause: bool) -> Any:
    rows = failing.c
    key = [rows.workflow, rows.error_step, rows.error_class, *([rows.cause] if by_cause else [])]
    query = failing.select_from(*key, runs, fn.MAX(rows.id))
    return query.where(rows.error_class.is_null(False)).group_by(*key).tuples()

"""Finding what an operator should hear of, in groups. Each query reads along an index.

A group's example is fetched by subqueries: for a join, Postgres may read through every run.
"""

from typing import NamedTuple

from foliot.common.clock import MINUTE
from foliot.common.ids import lowest_uuid
from foliot.store.db.dialect import Row
from foliot.store.db.text import unescape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.runs import IS_CHECK, IS_PULL, IS_PUSH, IS_TIMER
from foliot.store.runs.records import STUCK_AFTER_FAILURES
from foliot.store.search.run_search import STUCK_AFTER_MINUTES

_FAILED = """
    SELECT id, app_id, workflow, error_step, error_class FROM run
    WHERE status = 'failed' AND ended_at >= :since AND ended_at < :until
"""
_FAILED_RUNS = Statement(f"""
    SELECT app_id, workflow, error_step, error_class, runs,
           (SELECT uuid FROM run WHERE id = newest),
           (SELECT error_message FROM run WHERE id = newest)
    FROM (
        SELECT app_id, workflow, error_step, error_class, count(*) AS runs, max(id) AS newest
        FROM ({_FAILED} AND root_id IS NULL UNION ALL {_FAILED} AND root_id IS NOT NULL) AS failed
        GROUP BY app_id, workflow, error_step, error_class
    ) AS grouped
""")
_REFUSED_DELIVERIES = Statement("""
    SELECT app_id, workflow, NULL, outcome, entries, newest,
           (SELECT reason FROM delivery_entry WHERE id = newest)
    FROM (
        SELECT app_id, workflow, outcome, count(*) AS entries, max(id) AS newest
        FROM delivery_entry
        WHERE id >= :first AND id < :last
          AND outcome IN ('rejected', 'forbidden') AND replay_of IS NULL
        GROUP BY app_id, workflow, outcome
    ) AS grouped
""")
_SKIPPED_TICKS = Statement("""
    SELECT app_id, workflow, NULL, skip_cause, ticks, example,
           (SELECT skip_message FROM schedule WHERE app_id = grouped.app_id AND id = example)
    FROM (
        SELECT app_id, workflow, skip_cause, count(*) AS ticks, min(id) AS example
        FROM schedule WHERE skipped_at >= :since AND skipped_at < :until
        GROUP BY app_id, workflow, skip_cause
    ) AS grouped
""")
# The rule of `run_search.is_stuck`, said once for each partial index, so that no sleeper is read.
_STUCK = " UNION ALL ".join(
    f"SELECT app_id, workflow, name, run_id FROM task WHERE {condition}"
    for condition in (
        f"failures >= {STUCK_AFTER_FAILURES}",
        f"{IS_PUSH} AND due_at <= :overdue",
        f"{IS_PULL} AND due_at <= :overdue",
        f"{IS_CHECK} AND due_at <= :overdue",
        f"{IS_TIMER} AND due_at <= :overdue",
        "paused AND due_at <= :overdue",
        "holder IS NOT NULL AND due_at <= :overdue",
    )
)
_STUCK_RUNS = Statement(f"""
    SELECT app_id, workflow, name, NULL, runs,
           (SELECT uuid FROM run WHERE id = oldest),
           (SELECT max(error_message) FROM step WHERE run_id = oldest AND name = grouped.name)
    FROM (
        SELECT app_id, workflow, name, count(DISTINCT run_id) AS runs, min(run_id) AS oldest
        FROM ({_STUCK}) AS stuck GROUP BY app_id, workflow, name
    ) AS grouped
""")


class AlertGroup(NamedTuple):
    """As many runs, deliveries or ticks as `number`, which have the first five in common."""

    kind: str
    app_id: str
    workflow: str
    step: str | None
    cause: str | None
    """The class of a run's error, a delivery's outcome, or why a tick was skipped."""
    number: int
    example_id: str
    example_message: str | None


def failed_runs(tx: Transaction, since: int, until: int) -> list[AlertGroup]:
    return _groups("failed_runs", tx.run(_FAILED_RUNS, since=since, until=until))


def refused_deliveries(tx: Transaction, since: int, until: int) -> list[AlertGroup]:
    first, last = lowest_uuid(since), lowest_uuid(until)
    return _groups("refused_deliveries", tx.run(_REFUSED_DELIVERIES, first=first, last=last))


def skipped_ticks(tx: Transaction, since: int, until: int) -> list[AlertGroup]:
    return _groups("skipped_ticks", tx.run(_SKIPPED_TICKS, since=since, until=until))


def stuck_runs(tx: Transaction) -> list[AlertGroup]:
    overdue = tx.now - STUCK_AFTER_MINUTES * MINUTE
    return _groups("stuck_runs", tx.run(_STUCK_RUNS, overdue=overdue))


def _groups(kind: str, rows: list[Row]) -> list[AlertGroup]:
    return [AlertGroup._make((kind, *row[:-1], unescape(row[-1]))) for row in rows]

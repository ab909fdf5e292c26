"""How many runs began in each interval of time, by their present status.

Only indexes are read. Completed runs have none, so they are counted as the total less the rest.
"""

from collections import Counter
from typing import Any, NamedTuple

from foliot.store.db.transaction import Statement, Transaction
from foliot.store.runs.purging import NO_APP

MOST_COUNTED = 200_000


class Counts(NamedTuple):
    by_interval: Counter[tuple[int, str]]
    """By the interval's number, from 0, and the status."""
    cut_at: int | None
    """The start of the oldest run counted, if the limit was reached."""


class _Queries(NamedTuple):
    cut: Statement
    totals: Statement
    not_completed: Statement


def _queries(runs: str, order: str, app_ids: str) -> _Queries:
    return _Queries(
        Statement(f"""
            SELECT created_at FROM run WHERE {runs} created_at >= :start
            ORDER BY {order} created_at DESC LIMIT 1 OFFSET :passed
        """),
        Statement(f"""
            WITH RECURSIVE intervals (number, since, until) AS (
                SELECT (:since - CAST(:start AS BIGINT)) / :length, CAST(:since AS BIGINT),
                       :since - (:since - :start) % :length + :length
                UNION ALL
                SELECT number + 1, until, until + :length FROM intervals WHERE until <= :now
            )
            SELECT number, (
                SELECT count(*) FROM run WHERE {runs} created_at >= since AND created_at < until
            ) FROM intervals
        """),
        Statement(f"""
            SELECT (created_at - :start) / :length, status, count(*) FROM run
            WHERE status <> 'completed' AND status IN ('running', 'failed', 'cancelled')
              AND app_id IN ({app_ids}) AND created_at >= :since
            GROUP BY 1, 2
        """),
    )


_OF_EVERY_APP = _queries("", "", "SELECT id FROM app")
# Given `=` for `IN`, Postgres drops the column from ORDER BY, and `run_by_time` fits as well.
_OF_ONE_APP = _queries("app_id IN (:app_id, :app_id) AND", "app_id DESC,", ":app_id")


def count(tx: Transaction, app_ids: list[str] | None, start: int, interval_ms: int) -> Counts:
    """`app_ids` is None for every app."""
    queries = _OF_EVERY_APP if app_ids is None else _OF_ONE_APP
    scopes: list[dict[str, Any]] = [{}] if app_ids is None else [{"app_id": a} for a in app_ids]
    cuts = (tx.one(queries.cut, **scope, start=start, passed=MOST_COUNTED - 1) for scope in scopes)
    cut_at = max((row[0] for row in cuts if row), default=None)
    period = {"start": start, "since": cut_at or start, "length": interval_ms}
    counts: Counter[tuple[int, str]] = Counter()
    for scope in scopes:
        for number, runs in tx.run(queries.totals, **scope, **period, now=tx.now):
            counts[number, "completed"] += runs
        for number, status, runs in tx.run(queries.not_completed, **scope, **period):
            counts[number, status] += runs
            counts[number, "completed"] -= runs
    if app_ids is None:  # Purged runs were counted above, until they are deleted.
        for number, runs in tx.run(_OF_ONE_APP.totals, app_id=NO_APP, **period, now=tx.now):
            counts[number, "completed"] -= runs
    return Counts(counts, cut_at)

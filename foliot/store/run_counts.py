"""How many runs began in each interval of time, by their present status."""

from typing import Any, NamedTuple

from peewee import SQL, fn

from foliot.store.models.runs import Run
from foliot.store.text import escape
from foliot.store.transaction import Transaction

MOST_COUNTED = 200_000


class Counts(NamedTuple):
    by_interval: dict[tuple[int, str], int]
    """By the interval's number, from 0, and the status."""
    cut_at: int | None
    """The start of the oldest run counted, if the limit was reached."""


def count(tx: Transaction, apps: Any, only_app: str | None, start: int, interval_ms: int) -> Counts:
    """`apps` is an app's id, a query that selects ids, or None for every app."""
    conditions = [Run.created_at >= start]
    if apps is not None:
        conditions.append(Run.app_id == apps if isinstance(apps, str) else Run.app_id.in_(apps))
    if only_app is not None:
        conditions.append(Run.app_id == escape(only_app))
    newest = (
        Run.select(Run.created_at, Run.status)
        .where(*conditions)
        .order_by(Run.created_at.desc())
        .limit(MOST_COUNTED)
    )
    at = newest.c.created_at
    rows = tx.select(
        newest.select_from(
            (at - start) / interval_ms, newest.c.status, fn.COUNT(SQL("*")), fn.MIN(at)
        )
        .group_by(SQL("1"), SQL("2"))
        .tuples()
    )
    by_interval = {(number, status): runs for number, status, runs, _ in rows}
    is_cut = sum(by_interval.values()) == MOST_COUNTED
    return Counts(by_interval, min(row[3] for row in rows) if is_cut else None)

"""How much work waits, over all apps. No query reads more of an index than `MOST_COUNTED`."""

from typing import NamedTuple

from foliot.store.db.transaction import Statement, Transaction
from foliot.store.flow import due_work
from foliot.store.models.runs import IS_PULL, IS_PUSH

MOST_COUNTED = 25_000


def _count(condition: str, index_order: str, of_those: str = "TRUE") -> Statement:
    # Without the order, Postgres may look for them by reading the whole table.
    return Statement(f"""
        SELECT count(*), count(*) FILTER (WHERE {of_those}) FROM (
            SELECT {index_order} FROM task WHERE {condition}
            ORDER BY {index_order} LIMIT {MOST_COUNTED}
        ) AS counted
    """)


_PUSHES = _count(IS_PUSH, "line, due_at", "due_at <= :now")
_PULLS = _count(IS_PULL, "app_id, line, due_at", "due_at <= :now")
_PAUSED = _count("paused", "app_id")
_HELD = _count("holder IS NOT NULL", "holder")


class Workload(NamedTuple):
    tasks: dict[str, int]
    """By state."""
    overdue_ms: dict[str, int]
    """By queue: for how long the oldest task that could start has been due."""


def measure(tx: Transaction) -> Workload:
    [(pushes, due_pushes)], [(pulls, due_pulls)], [(paused, _)], [(held, _)] = (
        tx.run(statement, now=tx.now) for statement in (_PUSHES, _PULLS, _PAUSED, _HELD)
    )
    tasks = {
        "queued": due_pushes,
        "worker": due_pulls,
        "retry": pushes - due_pushes + pulls - due_pulls,
        "paused": paused,
        "pushing": held,
    }
    pulls_by_app = (due_work.PULLS.heads(tx, app_id) for app_id in due_work.apps_with_pulls(tx))
    heads = {
        "push": due_work.PUSHES.heads(tx),
        "pull": {line: due_at for of_app in pulls_by_app for line, due_at in of_app.items()},
        "timer": due_work.TIMERS.earliest_heads(tx),
    }
    oldest = {
        queue: min([tx.now, *due_work.starts(tx, of).values()]) for queue, of in heads.items()
    }
    return Workload(tasks, {queue: tx.now - at for queue, at in oldest.items()})

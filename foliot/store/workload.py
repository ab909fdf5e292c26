"""How much work waits, over all apps. No query reads more of an index than `MOST_COUNTED`."""

from typing import NamedTuple

from foliot.store import queues
from foliot.store.transaction import Statement, Transaction

MOST_COUNTED = 25_000


def _count(condition: str, index_order: str, of_those: str = "TRUE") -> Statement:
    # Without the order, Postgres may look for them by reading the whole table.
    return Statement(f"""
        SELECT count(*), count(*) FILTER (WHERE {of_those}) FROM (
            SELECT {index_order} FROM task WHERE {condition}
            ORDER BY {index_order} LIMIT {MOST_COUNTED}
        ) AS counted
    """)


_PUSHES = _count(queues.PUSH, "lane, due_at", "due_at <= :now")
_PULLS = _count(queues.PULL, "app_id, workflow, name, due_at", "due_at <= :now")
_PAUSED = _count("paused", "app_id")
_HELD = _count("holder IS NOT NULL", "holder")
_NEXT_PULLING_APP = Statement(
    f"SELECT min(app_id) FROM task WHERE {queues.PULL} AND app_id > :after"
)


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
    next_timer = queues.next_timer(tx)
    starts = {
        "push": list(queues.push_heads(tx).values()),
        "pull": _pull_starts(tx),
        "timer": [] if next_timer is None else [next_timer],
    }
    return Workload(tasks, {queue: tx.now - min([tx.now, *at]) for queue, at in starts.items()})


def _pull_starts(tx: Transaction) -> list[int]:
    starts: list[int] = []
    app_id = ""
    while app_id := tx.run(_NEXT_PULLING_APP, after=app_id)[0][0]:
        starts += queues.pull_heads(tx, app_id).values()
    return starts

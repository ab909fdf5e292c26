"""Finding due work. Each kind of it is split into lines, so no backlog hides what is behind it.

Each query is answered from one index, however much is waiting.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from foliot.store.db.dialect import Row
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.flow import key_turns, limits
from foliot.store.models.runs import IS_CHECK, IS_PULL, IS_PUSH, IS_TIMER

MOST_CROWDED = 4
_FEW = 64


class Line(NamedTuple):
    """Work of one kind and one workflow, which is served oldest first."""

    text: str
    """As it is stored: the members below, with spaces between."""
    app_id: str
    workflow: str
    step: str
    """Only for pulled tasks, which workers ask for by step."""
    crowd: int
    """Grows with the number of tasks that the same run has ahead, so a small run can pass.

    Large tasks have higher numbers still, so that they can wait for memory and hold up no others.
    """
    limit_id: str
    """Of the limit that its tasks are under, if there is one. With a key, of the group."""


def line_text(
    app_id: str, workflow: str, step: str = "", crowd: int = 0, limit_id: str = ""
) -> str:
    if limits.is_keyed(limit_id):
        # Its keys take turns in place of its runs. Only large tasks are still kept apart.
        limit_id, crowd = (
            limits.group_of(limit_id),
            0 if crowd <= MOST_CROWDED else MOST_CROWDED + 1,
        )
    return f"{app_id} {workflow} {step} {crowd} {limit_id}"


@lru_cache(4096)
def read_line(text: str) -> Line:
    app_id, workflow, step, crowd, limit_id = [*text.split(" ", 4), "", "", "", ""][:5]
    return Line(text, app_id, workflow, step, int(crowd or 0), limit_id)


Heads = dict[Line, int]
"""When the first of each line is due."""


class DueWork(NamedTuple):
    every_head: Statement
    first_of_line: Statement
    first_of_all: Statement | None
    """Where an index has all lines together in order of time."""

    def heads(self, tx: Transaction, app_id: str | None = None) -> Heads:
        """`app_id` is for pulls, which are always asked for by app."""
        return {read_line(text): due_at for text, due_at in tx.run(self.every_head, app_id=app_id)}

    def earliest_heads(self, tx: Transaction) -> Heads:
        """The lines that are due, and at least the next one. Usually one short read finds them."""
        first = tx.run(self.first_of_all) if self.first_of_all else None
        if first is None or (len(first) == _FEW and first[-1][1] <= tx.now):
            return self.heads(tx)
        return {read_line(text): due_at for text, due_at in reversed(first)}

    def due(self, tx: Transaction, line: Line, limit: int) -> Iterable[Row]:
        """Oldest first, or with keys in their turn. Each row starts with its due time."""
        if limits.is_keyed(line.limit_id):
            return key_turns.due(tx, line.text, limit)
        given = {"line": line.text, "app_id": line.app_id, "now": tx.now, "limit": limit}
        return tx.run(self.first_of_line, **given)


def _due_work(
    rows: str, columns: str, line: str = "line", due: str = "due_at", *, by_time: bool = False
) -> DueWork:
    return DueWork(
        # Hops through the index from one line to the next.
        Statement(f"""
            WITH RECURSIVE busy (name) AS (
                SELECT min({line}) FROM {rows}
                UNION ALL
                SELECT (SELECT min({line}) FROM {rows} AND {line} > busy.name)
                FROM busy WHERE busy.name IS NOT NULL
            )
            SELECT name, (SELECT min({due}) FROM {rows} AND {line} = busy.name)
            FROM busy WHERE name IS NOT NULL
        """),
        # Given `=` for `IN`, Postgres drops the line from ORDER BY, and may walk an index of times.
        # Given fewer than three, it expects one row of a table that is still empty, and sorts.
        Statement(f"""
            SELECT {due}, {columns} FROM {rows}
            AND {line} IN (:line, :line, :line) AND {due} <= :now
            ORDER BY {line}, {due} LIMIT :limit
        """),
        Statement(f"SELECT {line}, {due} FROM {rows} ORDER BY {due} LIMIT {_FEW}")
        if by_time
        else None,
    )


_TASK = "run_id, item, name"
PUSHES = _due_work(f"task WHERE {IS_PUSH}", _TASK)
PULLS = _due_work(f"task WHERE {IS_PULL} AND app_id = :app_id", _TASK)
CHECKS = _due_work(f"task WHERE {IS_CHECK}", _TASK)
TIMERS = _due_work(f"task WHERE {IS_TIMER}", _TASK, by_time=True)
PLACES = _due_work("place WHERE due_at IS NOT NULL", "queue", by_time=True)
SCHEDULES = _due_work(
    "schedule WHERE next_at IS NOT NULL", "app_id, id", "app_id", "next_at", by_time=True
)

_NEXT_PULLING_APP = Statement(f"SELECT min(app_id) FROM task WHERE {IS_PULL} AND app_id > :after")


def apps_with_pulls(tx: Transaction) -> list[str]:
    found = [""]
    while app_id := tx.run(_NEXT_PULLING_APP, after=found[-1])[0][0]:
        found.append(app_id)
    return found[1:]


def starts(tx: Transaction, heads: Heads) -> Heads:
    """When the first of each line can start, given its limit. Those with no room are left out."""
    keyed = {line for line in heads if limits.is_keyed(line.limit_id)}
    states = limits.states(tx, {line.limit_id for line in heads.keys() - keyed if line.limit_id})

    def opening(line: Line) -> int | None:
        if line in keyed:
            return key_turns.first_due_at(tx, line.text)
        return states[line.limit_id].opening if line.limit_id else 0

    return {
        line: max(due_at, at) for line, due_at in heads.items() if (at := opening(line)) is not None
    }

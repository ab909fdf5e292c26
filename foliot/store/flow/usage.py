"""Who is using a limit or a concurrency queue, and who waits for it. Every count has a ceiling."""

from functools import partial
from typing import Any, NamedTuple

from peewee import SQL, Select, fn

from foliot.store.db.transaction import Transaction
from foliot.store.flow import due_work, key_turns, limits
from foliot.store.models.flow import IS_KEYED, IS_STAYING, KeyTurn, Place, StepLimit
from foliot.store.models.runs import IS_PULL, IS_PUSH, Run, Task

MOST_COUNTED = 1000
MOST_NAMED = 5


class Waiter(NamedTuple):
    since: int
    run_uuid: str
    workflow: str
    step: str | None = None
    item: int | None = None


class Usage(NamedTuple):
    running: int
    waiting: int
    first: list[Waiter]


def keys_in_use(tx: Transaction, group_id: str, after: str, most: int) -> list[str]:
    """The ids of a limit's keys that have tasks in line, or have started one lately."""

    def some(table: Any) -> Any:
        query = table.select(table.limit_id).distinct()
        query = query.where(table.group_id == group_id, table.limit_id > after)
        query = query.order_by(table.limit_id).limit(most)
        return query.select_from(query.c.limit_id)

    both = (some(KeyTurn) | some(StepLimit)).order_by(SQL("1")).limit(most)
    return [row[0] for row in tx.select(both.tuples())]


def of_limit(tx: Transaction, app_id: str, limit_id: str, running: int) -> Usage:
    if limits.is_keyed(limit_id):
        of_key = SQL(IS_KEYED) & (Task.limit_id == limit_id)
        lines = [of_key & (Task.line == line) for line in key_turns.lines_of(tx, limit_id)]
    else:
        pulls = SQL(IS_PULL) & (Task.app_id == app_id)
        lines = [
            kind & (Task.line == line.text)
            for kind, work in ((SQL(IS_PUSH), due_work.PUSHES), (pulls, due_work.PULLS))
            for line in tx.remember((work, app_id), partial(work.heads, tx, app_id))
            if line.limit_id == limit_id
        ]
    waiting = 0
    first: list[Waiter] = []
    for line in lines:
        uuid = Run.select(Run.uuid).where(Run.id == Task.run)
        columns = Task.due_at, uuid, Task.workflow, Task.name, Task.item
        due = Task.select(*columns).where(line, Task.due_at <= tx.now).order_by(Task.due_at)
        waiting += _count(tx, due)
        first += map(Waiter._make, tx.select(due.limit(MOST_NAMED).tuples()))
    return Usage(running, min(waiting, MOST_COUNTED), sorted(first)[:MOST_NAMED])


def queues_in_use(tx: Transaction, app_id: str, workflow: str, after: str, most: int) -> list[str]:
    """It hops from one to the next, since a queue may be long."""
    line, found = due_work.line_text(app_id, workflow), [after]
    while len(found) <= most:
        later = Place.select(Place.queue).where(Place.line == line, Place.queue > found[-1])
        if not (place := tx.first(later.where(SQL(IS_STAYING)).order_by(Place.queue))):
            break
        found.append(place.queue)
    return found[1:]


def of_queue(tx: Transaction, queue: str) -> tuple[str | None, Usage]:
    """With its key."""
    places = Place.select(Place.id).where(Place.queue == queue)
    waiting = places.where(Place.state == "waiting").order_by(Place.id)
    first = []
    for place in tx.select(waiting.select(Place.run_id).limit(MOST_NAMED)):
        if run := tx.get(Run, Run.id == place.run_id):
            first.append(Waiter(run.created_at, run.uuid, run.workflow))
    running = _count(tx, places.where(Place.state.in_(("holding", "leaving"))))
    named = tx.get(Place, Place.queue == queue)
    return named.key if named else None, Usage(running, _count(tx, waiting), first)


def _count(tx: Transaction, query: Any) -> int:
    some = query.select(SQL("1")).limit(MOST_COUNTED).alias("counted")
    count: int = tx.first(Select([some], [fn.COUNT(SQL("*"))]).tuples())[0]
    return count

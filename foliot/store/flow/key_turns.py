"""The order in which the keys of a limit are served.

The tasks of all its keys share a line, which is not served by age. Each key that has tasks there
has a turn, due when it may start one, and goes to the back when it has. So a key that is full or
large hides no other, and finding the next task costs the same however many keys there are.

Nothing here waits for a lock. Whoever needs a turn either share-locks one that will do, which keeps
it in place, or adds another. Whoever deletes turns looks at the tasks only afterwards.
"""

from collections import deque
from collections.abc import Iterator

from peewee import SQL, fn

from foliot.store.db.dialect import Row
from foliot.store.db.transaction import TURN_MS, Statement, Transaction
from foliot.store.flow import limits
from foliot.store.models.flow import IS_KEYED, KeyTurn
from foliot.store.models.runs import Task

_OF_KEY = "FROM key_turn WHERE group_id = :group_id AND limit_id = :limit_id"
# The sum and the joined text keep the database from reading through the whole line.
_KEEP = Statement(f"""
    SELECT id {_OF_KEY} AND line || '' = :line AND due_at + 0 <= :due_at FOR SHARE SKIP LOCKED
""")
_ADD = Statement("""
    INSERT INTO key_turn (line, group_id, limit_id, due_at)
    VALUES (:line, :group_id, :limit_id, :due_at)
""")
_LINES = Statement(f"SELECT line {_OF_KEY}")
_LOCK = Statement(f"SELECT id, line {_OF_KEY} FOR UPDATE SKIP LOCKED")
_DELETE = Statement("DELETE FROM key_turn WHERE id = :id")
_FIRST = Statement("SELECT min(due_at) FROM key_turn WHERE line = :line")
_DUE_AFTER = Statement("""
    SELECT due_at, id, limit_id FROM key_turn
    WHERE line = :line AND (due_at, id) > (:due_at, :id) AND due_at <= :now
    ORDER BY due_at, id LIMIT :limit
""")
_TASKS = Statement(f"""
    SELECT due_at, run_id, item, name FROM task
    WHERE {IS_KEYED} AND limit_id = :limit_id AND line = :line ORDER BY due_at LIMIT :limit
""")
_CONTENDED_MS = 20
_CHOOSING_MS = TURN_MS / 5
"""Each key takes reads of its own. A caller that chooses first needs time left to start them."""


def _key(limit_id: str) -> dict[str, str]:
    return {"group_id": limits.group_of(limit_id), "limit_id": limit_id}


def ensure(tx: Transaction, limit_id: str, line: str, due_at: int) -> None:
    """Have the key looked at by then. One that is not in line yet joins at the back."""
    turn = {**_key(limit_id), "line": line, "due_at": max(due_at, tx.now)}
    if not tx.run(_KEEP, **turn):
        tx.run(_ADD, **turn)


def hasten(tx: Transaction, limit_id: str) -> None:
    """One of its permits has come back."""
    for line in lines_of(tx, limit_id):
        ensure(tx, limit_id, line, tx.now)


def hasten_group(tx: Transaction, group_id: str) -> None:
    later = KeyTurn.select(KeyTurn.id).where(KeyTurn.group_id == group_id, KeyTurn.due_at > tx.now)
    free = tx.locking(later, skip_locked=True)
    tx.change(KeyTurn.update(due_at=tx.now).where(KeyTurn.id.in_(free)))


def send_to_back(tx: Transaction, limit_id: str) -> None:
    """In every line, until it can start a task there. Where it has none, it loses its turn."""
    turns = tx.run(_LOCK, **_key(limit_id))
    for turn_id, _ in turns:
        tx.run(_DELETE, id=turn_id)
    firsts = {line: tasks_of(tx, limit_id, line, 1) for line in sorted({row[1] for row in turns})}
    if any(firsts.values()):
        opens_at = max(_next_look(tx, limit_id), tx.now)
        for line, first in firsts.items():
            if first:
                tx.run(_ADD, **_key(limit_id), line=line, due_at=max(first[0][0], opens_at))


def _next_look(tx: Transaction, limit_id: str) -> int:
    state = limits.state(tx, limit_id)
    if state.opening is not None:
        return state.opening
    # A release that is under way may not see the new turn. A later one will, and hasten it.
    expiries = limits.pin_permits(tx, limit_id)
    return min(expiries) if len(expiries) >= state.in_use else tx.now + _CONTENDED_MS


def lines_of(tx: Transaction, limit_id: str) -> list[str]:
    return sorted({row[0] for row in tx.run(_LINES, **_key(limit_id))})


def tasks_of(tx: Transaction, limit_id: str, line: str, most: int) -> list[Row]:
    """Oldest first, as `DueWork` gives them. They may not be due yet."""
    return tx.run(_TASKS, limit_id=limit_id, line=line, limit=most)


def first_due_at(tx: Transaction, line: str) -> int | None:
    due_at: int | None = tx.run(_FIRST, line=line)[0][0]
    return due_at


def due(tx: Transaction, line: str, most: int) -> Iterator[Row]:
    """One task of each key that has room, then a second of each, and so on. It writes."""
    rest: deque[tuple[str, deque[Row]]] = deque()
    enough_at = tx.turn_ms + _CHOOSING_MS
    for limit_id in _keys_in_turn(tx, line, most):
        if not limits.try_lock(tx, limit_id):
            continue
        state = limits.state(tx, limit_id)
        room = min(most, state.room or most) if state.is_open(tx.now) else 0
        tasks = deque(row for row in tasks_of(tx, limit_id, line, room) if row[0] <= tx.now)
        if not tasks:
            send_to_back(tx, limit_id)
            continue
        mark = tx.mark()
        yield tasks.popleft()
        rest.append((limit_id, tasks))
        is_only_choosing = not tx.has_written_since(mark)
        if len(rest) == most or (is_only_choosing and tx.turn_ms > enough_at):
            return
    while rest:
        limit_id, tasks = rest.popleft()
        if tasks and not _has_closed(tx, limit_id):
            yield tasks.popleft()
            rest.append((limit_id, tasks))


def note_start(tx: Transaction, limit_id: str) -> None:
    """After the task and its permit are saved."""
    tx.forget((_has_closed, limit_id))
    send_to_back(tx, limit_id)


def _has_closed(tx: Transaction, limit_id: str) -> bool:
    key = _has_closed, limit_id
    return tx.remember(key, lambda: not limits.state(tx, limit_id).is_open(tx.now))


def _keys_in_turn(tx: Transaction, line: str, at_a_time: int) -> Iterator[str]:
    seen, due_at, turn_id = set(), -1, -1
    while turns := tx.run(
        _DUE_AFTER, line=line, due_at=due_at, id=turn_id, now=tx.now, limit=at_a_time
    ):
        # Those that were served have come round again, at the back.
        fresh = [key for key in dict.fromkeys(turn[2] for turn in turns) if key not in seen]
        seen.update(fresh)
        yield from fresh
        if len(turns) < at_a_time or tx.is_turn_over:
            return
        due_at, turn_id, _ = turns[-1]


def delete_unused(tx: Transaction, after: int, most: int) -> tuple[int, int]:
    """Look at some turns, for those whose tasks a repair or a pause took out of the line.

    Returns how many it deleted, and the `after` with which to go on.
    """
    some = KeyTurn.select(KeyTurn.id).where(KeyTurn.id > after).order_by(KeyTurn.id).limit(most)
    ids = [row[0] for row in tx.select(some.tuples())]
    if not ids:
        return 0, 0
    same = (Task.limit_id == KeyTurn.limit_id) & (Task.line == KeyTurn.line)
    unused = ~fn.EXISTS(Task.select(Task.name).where(SQL(IS_KEYED), same))
    found = KeyTurn.select(KeyTurn.id).where(KeyTurn.id.between(ids[0], ids[-1]), unused)
    locked = [row[0] for row in tx.select(tx.locking(found, skip_locked=True).tuples())]
    count = tx.change(KeyTurn.delete().where(KeyTurn.id.in_(locked), unused)) if locked else 0
    return count, ids[-1] if len(ids) == most else 0

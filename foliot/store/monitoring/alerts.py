"""Groups of failures that wait to be posted, and the marks by which processes take turns."""

from collections.abc import Iterable
from typing import NamedTuple

from foliot.store.db.text import digest, escape, unescape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.monitoring.alert_groups import AlertGroup

_MAX_KEPT_MESSAGE = 500

_MARK = Statement("SELECT at FROM alert_mark WHERE name = :name")
_FIRST_MARK = Statement("""
    INSERT INTO alert_mark (name, at) VALUES (:name, :to) ON CONFLICT (name) DO NOTHING RETURNING at
""")
_MOVE_MARK = Statement(
    "UPDATE alert_mark SET at = :to WHERE name = :name AND at = :seen RETURNING at"
)
_NOTE = """
    INSERT INTO alert (id, kind, app_id, workflow, step, cause, untold, found_at, quiet_until,
                       example_id, example_message)
    VALUES (:id, :kind, :app_id, :workflow, :step, :cause, :number, :now, 0,
            :example_id, :example_message)
    ON CONFLICT (id) DO UPDATE SET
        found_at = CASE WHEN alert.untold > 0 THEN alert.found_at ELSE excluded.found_at END,
        example_id = excluded.example_id, example_message = excluded.example_message,
"""
_ADD = Statement(f"{_NOTE} untold = alert.untold + excluded.untold")
_REPLACE = Statement(f"{_NOTE} untold = excluded.untold WHERE alert.quiet_until <= :now")
# Apps take turns, so that one with a thousand groups does not keep the others' waiting.
_DUE = Statement("""
    SELECT count(*) OVER (), found_at,
           kind, app_id, workflow, step, cause, untold, example_id, example_message
    FROM alert WHERE untold > 0 AND quiet_until <= :now
    ORDER BY row_number() OVER (PARTITION BY app_id ORDER BY found_at, id), found_at, id
    LIMIT :limit
""")
_TOLD = Statement("""
    UPDATE alert SET untold = CASE WHEN kind = 'stuck_runs' THEN 0 ELSE untold - :number END,
                     found_at = :now, quiet_until = :quiet_until
    WHERE id = :id
""")
_FORGET = Statement("DELETE FROM alert WHERE untold <= 0 AND quiet_until <= :now")


class Due(NamedTuple):
    groups: list[tuple[AlertGroup, int]]
    """Each with the time at which it was first found."""
    left_out: int


def mark(tx: Transaction, name: str) -> int | None:
    row = tx.one(_MARK, name=name)
    return row[0] if row else None


def is_recent(at: int | None, now: int, within: int) -> bool:
    """A mark far ahead is not: a clock that was set back must not silence the alerts."""
    return at is not None and abs(now - at) < within


def move_mark(tx: Transaction, name: str, seen: int | None, to: int) -> bool:
    """False if another process has moved it since it was `seen`."""
    tx.lock("alerts")  # Whoever changes an alert has moved a mark, so none can deadlock.
    return bool(tx.run(_FIRST_MARK if seen is None else _MOVE_MARK, name=name, seen=seen, to=to))


def add(tx: Transaction, groups: Iterable[AlertGroup]) -> None:
    """For what has happened: it adds up until it is told."""
    _note(tx, _ADD, groups)


def replace(tx: Transaction, groups: Iterable[AlertGroup]) -> None:
    """For what is so at present. A group that must be quiet is left for a later look."""
    _note(tx, _REPLACE, groups)


def due(tx: Transaction, limit: int) -> Due:
    rows = tx.run(_DUE, now=tx.now, limit=limit)
    groups = [(AlertGroup._make((*row[2:-1], unescape(row[-1]))), row[1]) for row in rows]
    return Due(groups, rows[0][0] - len(rows) if rows else 0)


def told(tx: Transaction, group: AlertGroup, quiet_until: int) -> None:
    """What was added while it was being told stays for the next time."""
    tx.run(_TOLD, id=_id(group), number=group.number, now=tx.now, quiet_until=quiet_until)


def forget_settled(tx: Transaction) -> None:
    tx.run(_FORGET, now=tx.now)


def _note(tx: Transaction, statement: Statement, groups: Iterable[AlertGroup]) -> None:
    for group in groups:
        message = group.example_message and escape(group.example_message[:_MAX_KEPT_MESSAGE])
        values = group._asdict() | {"example_message": message}
        tx.run(statement, id=_id(group), now=tx.now, **values)


def _id(group: AlertGroup) -> str:
    return digest("\n".join(part or "" for part in group[:5]))

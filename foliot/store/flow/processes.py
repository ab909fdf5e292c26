"""Heartbeats of the processes that push, and what each app's handler last answered."""

from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.runs import Process
from foliot.store.runs.records import Failure

_BEAT = Statement("""
    INSERT INTO process (id, seen_at) VALUES (:id, :now)
    ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at
""")
_SEEN = Statement("SELECT id, seen_at FROM process")
_NOTE_PUSH = Statement("""
    INSERT INTO last_push (app_id, at, error_class, status)
    VALUES (:app_id, :at, :error_class, :status)
    ON CONFLICT (app_id) DO UPDATE
    SET at = excluded.at, error_class = excluded.error_class, status = excluded.status
    WHERE last_push.at <= excluded.at
""")


def beat(tx: Transaction, process_id: str) -> None:
    tx.run(_BEAT, id=process_id, now=tx.now)


def last_seen(tx: Transaction) -> dict[str, int]:
    return {row[0]: row[1] for row in tx.run(_SEEN)}


def remove(tx: Transaction, process_id: str, unless_seen_after: int | None = None) -> None:
    found = Process.select(Process.id).where(Process.id == process_id)
    if unless_seen_after is not None:
        found = found.where(Process.seen_at <= unless_seen_after)
    # A process that froze while it wrote its heartbeat still has the row locked.
    tx.change(Process.delete().where(Process.id.in_(tx.locking(found, skip_locked=True))))


def note_push(tx: Transaction, app_id: str, failure: Failure | None) -> None:
    error = (failure.error_class, failure.status) if failure else (None, None)
    tx.append(_NOTE_PUSH, (app_id, tx.now, *error))

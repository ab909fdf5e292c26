"""The duplicate window of each event ID."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from foliot.store.db.dialect import Row
from foliot.store.db.text import digest
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.runs import DedupWindow

_END = Statement("SELECT ends_at FROM dedup_window WHERE digest = :digest")
_ADD = Statement("INSERT INTO dedup_window (digest, ends_at) VALUES (:digest, :ends_at)")
# On Postgres a second caller waits here for the first to commit, and then finds the window open.
_OPEN = Statement(f"""
    {_ADD.sql} ON CONFLICT (digest) DO UPDATE SET ends_at = excluded.ends_at
    WHERE dedup_window.ends_at <= :now RETURNING 1
""")
_DROP_IF_ENDED = Statement("DELETE FROM dedup_window WHERE digest = :digest AND ends_at <= :now")


def window_id(app_id: str, workflow: str, event_id: str) -> str:
    return digest(f"{app_id}/{workflow}/{event_id}")


@contextmanager
def reading_ahead(tx: Transaction, of_deliveries: Sequence[Sequence[str]]) -> Iterator[None]:
    """Answer `is_open` for all their windows with one trip to the database."""
    windows = [window for of_delivery in of_deliveries for window in of_delivery]
    found = tx.read_each(_END, [{"digest": window} for window in windows])
    for window, rows in zip(windows, found, strict=True):
        tx.remember((DedupWindow, window), rows.copy)
    yield


def is_open(tx: Transaction, window: str) -> bool:
    """It takes no lock, so another process may be opening the window just now."""
    return any(ends_at > tx.now for (ends_at,) in _stored(tx, window))


def open_for_new_run(tx: Transaction, window: str, duration: int) -> None:
    """With no wait for the database, since other copies of the event wait for the run's key.

    If a copy has opened it after all, and its run is purged already, the whole write fails.
    """
    if _stored(tx, window):
        tx.run(_DROP_IF_ENDED, digest=window, now=tx.now)
    tx.put(_ADD, (window, tx.now + duration))
    tx.forget((DedupWindow, window))


def open_window(tx: Transaction, window: str, duration: int) -> bool:
    """False if it is open already."""
    tx.forget((DedupWindow, window))
    return bool(tx.run(_OPEN, digest=window, ends_at=tx.now + duration, now=tx.now))


def delete_ended(tx: Transaction, limit: int) -> int:
    ended = DedupWindow.ends_at <= tx.now
    some = DedupWindow.select(DedupWindow.digest).where(ended).limit(limit)
    return tx.change(DedupWindow.delete().where(DedupWindow.digest.in_(some), ended))


def _stored(tx: Transaction, window: str) -> list[Row]:
    return tx.remember((DedupWindow, window), lambda: tx.run(_END, digest=window))

"""The duplicate window of each event ID."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from foliot.store.db.text import digest
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.runs import DedupWindow

_IS_OPEN = Statement("SELECT 1 FROM dedup_window WHERE digest = :digest AND ends_at > :now")
_OPEN = Statement("""
    INSERT INTO dedup_window (digest, ends_at) VALUES (:digest, :ends_at)
    ON CONFLICT (digest) DO UPDATE SET ends_at = excluded.ends_at
""")
# On Postgres a second copy waits here for the first to commit, and then finds the window open.
_OPEN_IF_ENDED = Statement(f"{_OPEN.sql} WHERE dedup_window.ends_at <= :now RETURNING 1")


def window_id(app_id: str, workflow: str, event_id: str) -> str:
    return digest(f"{app_id}/{workflow}/{event_id}")


@contextmanager
def reading_ahead(tx: Transaction, of_deliveries: Sequence[Sequence[str]]) -> Iterator[None]:
    """Answer `is_open` for all their windows with one trip to the database."""
    windows = [window for of_delivery in of_deliveries for window in of_delivery]
    found = tx.read_each(_IS_OPEN, [{"digest": window, "now": tx.now} for window in windows])
    for window, rows in zip(windows, found, strict=True):
        tx.remember((DedupWindow, window), rows.copy)
    yield


def is_open(tx: Transaction, window: str) -> bool:
    """It takes no lock, so another process may be opening the window just now."""
    rows = tx.remember((DedupWindow, window), lambda: tx.run(_IS_OPEN, digest=window, now=tx.now))
    return bool(rows)


def open_for_new_run(tx: Transaction, window: str, duration: int) -> None:
    """Nobody else can be opening it: other copies of the event wait for the run's key."""
    tx.put(_OPEN, (window, tx.now + duration))
    tx.forget((DedupWindow, window))


def open_window(tx: Transaction, window: str, duration: int) -> bool:
    """False if it is open already."""
    tx.forget((DedupWindow, window))
    return bool(tx.run(_OPEN_IF_ENDED, digest=window, ends_at=tx.now + duration, now=tx.now))


def delete_ended(tx: Transaction, limit: int) -> int:
    ended = DedupWindow.ends_at <= tx.now
    some = DedupWindow.select(DedupWindow.digest).where(ended).limit(limit)
    return tx.change(DedupWindow.delete().where(DedupWindow.digest.in_(some), ended))

"""The duplicate window of each event ID."""

from foliot.store.db.text import digest
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.runs import DedupWindow

# On Postgres a second copy waits here for the first to commit, and then finds the window open.
_OPEN = Statement("""
    INSERT INTO dedup_window (digest, ends_at) VALUES (:digest, :ends_at)
    ON CONFLICT (digest) DO UPDATE SET ends_at = excluded.ends_at
    WHERE dedup_window.ends_at <= :now RETURNING 1
""")


def window_id(app_id: str, workflow: str, event_id: str) -> str:
    return digest(f"{app_id}/{workflow}/{event_id}")


def open_window(tx: Transaction, window: str, duration: int) -> bool:
    """False if it is open already."""
    return tx.insert(_OPEN, (window, tx.now + duration, tx.now)) is not None


def close_window(tx: Transaction, window: str) -> None:
    tx.change(DedupWindow.delete().where(DedupWindow.digest == window))


def delete_ended(tx: Transaction, limit: int) -> int:
    ended = DedupWindow.ends_at <= tx.now
    some = DedupWindow.select(DedupWindow.digest).where(ended).limit(limit)
    return tx.change(DedupWindow.delete().where(DedupWindow.digest.in_(some), ended))


def is_open(tx: Transaction, window: str) -> bool:
    still_open = (DedupWindow.digest == window) & (DedupWindow.ends_at > tx.now)
    return tx.get(DedupWindow, still_open) is not None

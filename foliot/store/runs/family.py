"""Runs that were started by other runs."""

from foliot.store.db.transaction import Statement, Transaction
from foliot.store.runs.records import Parent

_DESCENDANTS = Statement("SELECT max(ordinal) FROM run WHERE root_id = :root_id")
_STATUSES = Statement("SELECT status FROM run WHERE root_id = :root_id FOR UPDATE")
_LOCK = Statement("SELECT id, workflow, status FROM run WHERE uuid = :uuid FOR NO KEY UPDATE")
# The parent is not locked: a child that waited for it could deadlock with a cancel. An edit of the
# parent cannot undo this, since it writes only the task rows that it has changed.
_WAKE_PARENT = Statement("""
    UPDATE task SET due_at = :now
    WHERE run_id = (SELECT id FROM run WHERE uuid = :uuid)
      AND item = :item AND name = :name AND reason = 'child' AND phase = 'waiting'
""")


def count_descendants(tx: Transaction, root_id: int) -> int:
    count: int = tx.run(_DESCENDANTS, root_id=root_id)[0][0] or 0
    return count


def has_running_descendant(tx: Transaction, root_id: int) -> bool:
    """Locks them all, so that none is reopened unseen."""
    return ("running",) in tx.run(_STATUSES, root_id=root_id)


def lock_running(tx: Transaction, run_uuids: list[str]) -> dict[str, tuple[int, str]]:
    """Locks them all, and returns the id and the workflow of each that is running."""
    found = tx.read_each(_LOCK, [{"uuid": uuid} for uuid in run_uuids])
    return {
        uuid: (run_id, workflow)
        for uuid, rows in zip(run_uuids, found, strict=True)
        for run_id, workflow, status in rows
        if status == "running"
    }


def wake_parent(tx: Transaction, parent: Parent) -> None:
    tx.run(_WAKE_PARENT, uuid=parent.run_uuid, item=parent.item, name=parent.step, now=tx.now)

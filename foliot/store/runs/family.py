"""Runs that were started by other runs."""

from typing import NamedTuple

from foliot.store.db.transaction import Statement, Transaction
from foliot.store.runs.records import Parent, RunRecord
from foliot.store.runs.reminders import CHILDREN

_DESCENDANTS = Statement("SELECT max(ordinal) FROM run WHERE root_id = :root_id")
_STATUSES = Statement("SELECT status FROM run WHERE root_id = :root_id FOR UPDATE")
_LOCK = Statement("SELECT id, workflow, status FROM run WHERE uuid = :uuid FOR NO KEY UPDATE")
# The parent is not locked: a child that waited for it could deadlock with a cancel. An edit of the
# parent cannot undo this, since it writes only the task rows that it has changed.
# A row that is not waiting is written too, so that a parent that is about to wait sees this end.
_WAKE_PARENT = Statement(f"""
    UPDATE task SET due_at = CASE
        WHEN phase = 'reminder' OR (phase = 'waiting' AND reason = 'child') THEN :now ELSE due_at
    END
    WHERE run_id = (SELECT id FROM run WHERE uuid = :uuid)
      AND item IN (:item, -1) AND name IN (:name, '{CHILDREN}')
      AND (item = :item OR name <> :name)
""")
_MEMBERS = """
    SELECT id, uuid, parent_uuid, parent_step, parent_item, status, error_class, version_id FROM run
"""
_OF_ROOT = Statement(f"{_MEMBERS} WHERE root_id = :root_id")
_OF_PARENT = Statement(f"{_MEMBERS} WHERE parent_uuid = :uuid")
_RUNNING_CHILD = Statement(
    "SELECT 1 FROM run WHERE parent_uuid = :uuid AND status || '' = 'running' LIMIT 1"
)
_STATUS = Statement("SELECT id, status, ended_at FROM run WHERE uuid = :uuid")


class Member(NamedTuple):
    id: int
    uuid: str
    parent_uuid: str
    step: str
    item: int
    status: str
    error_class: str | None
    version_id: int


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


def has_running_child(tx: Transaction, run: RunRecord) -> bool:
    return bool(tx.run(_RUNNING_CHILD, uuid=run.uuid))


def descendants(tx: Transaction, run: RunRecord) -> list[Member]:
    """Oldest first. A child goes level by level, so that it never reads its many siblings."""
    if run.parent is None:
        return sorted(map(Member._make, tx.run(_OF_ROOT, root_id=run.id)))
    found: list[Member] = []
    parents = [run.uuid]
    while parents:
        of_each = tx.read_each(_OF_PARENT, [{"uuid": uuid} for uuid in parents])
        level = [Member._make(row) for rows in of_each for row in rows]
        found += level
        parents = [member.uuid for member in level]
    return sorted(found)


def ended_among(tx: Transaction, run_uuids: list[str]) -> dict[str, tuple[int, int]]:
    """When each that is not running ended, and its id. It locks none."""
    found = tx.read_each(_STATUS, [{"uuid": uuid} for uuid in run_uuids])
    return {
        uuid: (ended_at, run_id)
        for uuid, rows in zip(run_uuids, found, strict=True)
        for run_id, status, ended_at in rows
        if status != "running"
    }


def root_of(run: RunRecord) -> int:
    return run.parent.root_id if run.parent else run.id

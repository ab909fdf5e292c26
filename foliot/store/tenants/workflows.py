"""Workflows and their versions."""

from typing import Any

from foliot.store.db.text import escape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.flow import schedules
from foliot.store.models.workflows import WorkflowHead, WorkflowVersion

_LATEST = Statement("""
    SELECT version_id FROM workflow_head
    WHERE app_id = :app_id AND workflow = :workflow AND NOT deleted
""")


def _of(app_id: str, workflow: str) -> Any:
    return (WorkflowHead.app == app_id) & (WorkflowHead.workflow == escape(workflow))


def head(tx: Transaction, app_id: str, workflow: str) -> WorkflowHead | None:
    return tx.get(WorkflowHead, _of(app_id, workflow))


def latest_id(tx: Transaction, app_id: str, workflow: str) -> int | None:
    row = tx.one(_LATEST, app_id=app_id, workflow=escape(workflow))
    return row[0] if row else None


def heads(tx: Transaction, app_id: str, *, after: str, limit: int) -> list[WorkflowHead]:
    query = WorkflowHead.select().where(
        WorkflowHead.app == app_id, WorkflowHead.workflow > after, ~WorkflowHead.deleted
    )
    return tx.select(query.order_by(WorkflowHead.workflow).limit(limit))


def _versions(app_id: str, workflow: str) -> Any:
    return (
        WorkflowVersion.select(WorkflowVersion.id)
        .where(WorkflowVersion.app == app_id, WorkflowVersion.workflow == escape(workflow))
        .order_by(WorkflowVersion.number.desc())
    )


def version_ids(tx: Transaction, app_id: str, workflow: str) -> list[int]:
    """Newest first."""
    return [row.id for row in tx.select(_versions(app_id, workflow))]


def numbered_id(tx: Transaction, app_id: str, workflow: str, number: int | None) -> int | None:
    query = _versions(app_id, workflow)
    row = tx.first(query if number is None else query.where(WorkflowVersion.number == number))
    return row.id if row else None


def version(tx: Transaction, version_id: int) -> WorkflowVersion:
    row = tx.get(WorkflowVersion, WorkflowVersion.id == version_id)
    assert row is not None, "versions are never deleted"
    return row


def add_version(tx: Transaction, **values: Any) -> WorkflowVersion:
    return tx.create(WorkflowVersion, created_at=tx.now, **values)


def set_head(tx: Transaction, app_id: str, workflow: str, version_id: int) -> None:
    row = WorkflowHead.insert(app=app_id, workflow=workflow, version=version_id, deleted=False)
    tx.change(
        row.on_conflict(
            conflict_target=[WorkflowHead.app, WorkflowHead.workflow],
            preserve=[WorkflowHead.version, WorkflowHead.deleted],
        )
    )


def mark_deleted(tx: Transaction, app_id: str, workflow: str) -> None:
    schedules.remove(tx, app_id, schedules.OF_A_FILE + workflow)
    tx.change(WorkflowHead.update(deleted=True).where(_of(app_id, workflow)))

"""Workflows and their versions. A version never changes, so each is built once in a process."""

import json
from dataclasses import dataclass

from foliot import jsontext
from foliot.errors import NotFound
from foliot.logs import quoted
from foliot.store import schedules
from foliot.store import workflows as rows
from foliot.store.text import digest
from foliot.store.transaction import Transaction
from foliot.workflows.build import build_workflow
from foliot.workflows.model import Workflow

_MAX_CACHED = 1024


@dataclass(frozen=True)
class Version:
    id: int
    app_id: str
    number: int
    workflow: Workflow


def no_such_workflow(name: str) -> NotFound:
    return NotFound(f"This app has no workflow {quoted(name)}.", code="workflow_not_found")


class Catalog:
    def __init__(self) -> None:
        self._versions: dict[int, Version] = {}

    def version(self, tx: Transaction, version_id: int) -> Version:
        version = self._versions.get(version_id)
        if version is None:
            row = rows.version(tx, version_id)
            workflow = build_workflow(jsontext.load(row.document))
            if len(self._versions) >= _MAX_CACHED:
                self._versions.clear()
            version = self._versions[version_id] = Version(row.id, row.app_id, row.number, workflow)
        return version

    def latest(self, tx: Transaction, app_id: str, name: str) -> Version:
        """The version that a new run gets."""
        version_id = rows.latest_id(tx, app_id, name)
        if version_id is None:
            raise no_such_workflow(name)
        return self.version(tx, version_id)

    def numbered(self, tx: Transaction, app_id: str, name: str, number: int | None) -> Version:
        """Also of a deleted workflow, since its runs go on. With no number, the highest."""
        version_id = rows.numbered_id(tx, app_id, name, number)
        if version_id is None:
            raise NotFound(
                f"This app has no version {number} of a workflow {quoted(name)}.",
                code="version_not_found",
            )
        return self.version(tx, version_id)

    def register(
        self, tx: Transaction, app_id: str, workflow: Workflow, source: str, actor: str
    ) -> tuple[Version, bool]:
        """Returns the latest version, and whether this content has just become it."""
        tx.lock(f"workflows of {app_id}")
        content = digest(json.dumps(workflow.document, sort_keys=True))
        head = rows.head(tx, app_id, workflow.id)
        latest = rows.version(tx, head.version_id) if head else None
        unchanged = latest is not None and latest.digest == content
        if latest is None or not unchanged:
            latest = rows.add_version(
                tx,
                app=app_id,
                workflow=workflow.id,
                number=latest.number + 1 if latest else 1,
                digest=content,
                created_by=actor,
                document=jsontext.dump(workflow.document),
                source=source,
            )
            # SQLite gives an id out again after a rollback.
            new_id = latest.id
            tx.on_rollback(lambda: self._versions.pop(new_id, None))
        is_new = not unchanged or head is None or head.deleted
        if is_new:
            rows.set_head(tx, app_id, workflow.id, latest.id)
            self._schedule(tx, app_id, workflow, latest.id)
        return Version(latest.id, app_id, latest.number, workflow), is_new

    def _schedule(self, tx: Transaction, app_id: str, workflow: Workflow, version_id: int) -> None:
        new, row = workflow.schedule, schedules.get(tx, app_id, workflow.id, lock=True)
        if new is None:
            schedules.remove(tx, app_id, workflow.id)
        elif row is None:
            schedules.add(
                tx, app_id, workflow.id, version_id=version_id, next_at=new.next_after(tx.now)
            )
        else:
            old = self.version(tx, row.version_id).workflow.schedule
            # A tick that was missed while the server was down survives a new version.
            same_times = old is not None and (old.cron, old.timezone) == (new.cron, new.timezone)
            next_at = row.next_at if same_times else new.next_after(tx.now)
            schedules.update(tx, row, version_id=version_id, next_at=next_at)

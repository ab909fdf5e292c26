"""Workflows and their versions. A version never changes, so each is built once in a process."""

import json
from dataclasses import dataclass
from itertools import chain

from foliot.common import jsontext
from foliot.common.logs import quoted
from foliot.engine import topics
from foliot.engine.run.kind import Kinds
from foliot.engine.run.tracing import Tracing
from foliot.engine.schedules import planning
from foliot.errors import NotFound
from foliot.store.db.text import digest
from foliot.store.db.transaction import Transaction
from foliot.store.flow import concurrency, key_turns, limits
from foliot.store.runs.records import RunRecord
from foliot.store.tenants import workflows as rows
from foliot.workflows.loading.build import build_workflow
from foliot.workflows.model.workflow import Limit, Workflow

_MAX_CACHED = 1024


@dataclass(frozen=True)
class Version:
    id: int
    app_id: str
    number: int
    workflow: Workflow


def no_such_workflow(name: str) -> NotFound:
    return NotFound(f"This app has no workflow {quoted(name)}.", code="workflow_not_found")


def group_id(app_id: str, limit: Limit) -> str:
    return limits.group_of(limits.id_of(app_id, limit.name, "" if limit.key else None))


def rule_of(limit: Limit) -> limits.Rule:
    key_paths = digest(json.dumps(limit.key.segments)) if limit.key else ""
    return limits.Rule(limit.concurrency, limit.per_second, key_paths)


class Catalog:
    def __init__(
        self, kinds: Kinds, link_base: str | None = None, tracing: Tracing | None = None
    ) -> None:
        self.kinds = kinds
        self.tracing = tracing or Tracing()
        self.link_base = link_base
        """What the links of this server's runs start with, if it knows its own address."""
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

    def limit_in_force(self, tx: Transaction, run: RunRecord, step: str, own: Limit) -> Limit:
        """The numbers are the latest version's, if it has a limit of the same name and key."""
        latest = self._latest_of(tx, run).steps
        for spec in chain([latest[step]] if step in latest else [], latest.values()):
            if spec.limit and (spec.limit.name, spec.limit.key) == (own.name, own.key):
                return spec.limit
        return own

    def concurrency_in_force(self, tx: Transaction, run: RunRecord) -> int:
        """How many runs of this run's queue may be under way. The latest version decides."""
        own = self.version(tx, run.version_id).workflow.concurrency
        latest = self._latest_of(tx, run).concurrency
        rule = latest if latest and (own is None or own.key == latest.key) else own
        return rule.limit if rule else 1

    def _latest_of(self, tx: Transaction, run: RunRecord) -> Workflow:
        key = (Version, run.app_id, run.workflow)
        version_id = tx.remember(key, lambda: rows.latest_id(tx, run.app_id, run.workflow))
        return self.version(tx, version_id or run.version_id).workflow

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
            tx.forget((Version, app_id, workflow.id))
            planning.follow_file(tx, app_id, workflow, latest.id)
            before = self.version(tx, head.version_id) if head and not head.deleted else None
            _apply_numbers(tx, app_id, workflow, before.workflow if before else None)
        return Version(latest.id, app_id, latest.number, workflow), is_new


def _apply_numbers(
    tx: Transaction, app_id: str, workflow: Workflow, before: Workflow | None
) -> None:
    """Whatever waits under an earlier version's limits or concurrency is judged again at once."""
    # A limit may have many keys, so one that stays as it was is left alone.
    changed = set(workflow.limits) - set(before.limits if before else ())
    by_group = {group_id(app_id, limit): limit for limit in workflow.limits if limit in changed}
    for group, limit in sorted(by_group.items()):
        limits.change_numbers(tx, group, rule_of(limit))
        key_turns.hasten_group(tx, group)
        tx.announce(topics.PUSHES)
        tx.announce(topics.PULLS)
    if workflow.concurrency:
        concurrency.hasten_workflow(tx, app_id, workflow.id)
        tx.announce(topics.CONCURRENCY)

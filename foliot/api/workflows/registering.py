"""Changing an app's workflows: all that a request asks for, or none."""

import json
from collections.abc import Sequence
from typing import Literal, NamedTuple

from foliot.access import actors
from foliot.api.workflows.workflow_upload import Upload
from foliot.common import jsontext
from foliot.engine.catalog import Catalog, Version
from foliot.errors import Invalid
from foliot.startup import FILE_ACTOR
from foliot.store.db.transaction import Transaction
from foliot.store.tenants import workflows
from foliot.store.triggers import hooks
from foliot.triggers.hooks import remount, require_free_addresses
from foliot.triggers.mounts import hook_address

Change = Literal["created", "updated", "unchanged", "deleted"]


class Changed(NamedTuple):
    version: Version
    change: Change


def lock(tx: Transaction, app_id: str) -> None:
    """Take this before changing an app's workflows."""
    tx.lock(f"workflows of {app_id}")


def secrets_faults(tx: Transaction, app_id: str, uploads: Sequence[Upload]) -> dict[int, Invalid]:
    return {
        index: upload.secrets_fault
        for index, upload in enumerate(uploads)
        if upload.secrets_fault and not _repeats_a_file(tx, app_id, upload)
    }


def apply(
    tx: Transaction,
    catalog: Catalog,
    app_id: str,
    actor: str,
    uploads: Sequence[Upload],
    unwanted: Sequence[str] = (),
) -> list[Changed]:
    """Register the uploads, and then delete the unwanted. The result is in that order."""
    hooked = {u.workflow.id: u.workflow for u in uploads if not _repeats_a_file(tx, app_id, u)}
    require_free_addresses(tx, catalog, app_id, list(hooked.values()), unwanted)
    changes = [_register(tx, catalog, app_id, actor, upload) for upload in uploads]
    changes += [delete(tx, catalog, app_id, name) for name in unwanted]
    remount(tx, *(each.version for each in changes if each.version.workflow.id in hooked))
    return changes


def delete(tx: Transaction, catalog: Catalog, app_id: str, name: str) -> Changed:
    version = catalog.latest(tx, app_id, name)
    workflows.mark_deleted(tx, app_id, name)
    hooks.remove(tx, app_id, name)
    return Changed(version, "deleted")


def is_by_operator(tx: Transaction, version: Version) -> bool:
    """Whether an operator wrote it, or one that shares its address and so its `auth` block."""
    trigger = version.workflow.trigger
    sharers = hooks.at(tx, hook_address(version.app_id, trigger)) if trigger else []
    version_ids = {version.id, *(hook.version_id for hook in sharers)}
    authors = (workflows.version(tx, each).created_by for each in version_ids)
    return any(actors.kind(author) == "operator" for author in authors)


def _register(
    tx: Transaction, catalog: Catalog, app_id: str, actor: str, upload: Upload
) -> Changed:
    existed = workflows.latest_id(tx, app_id, upload.workflow.id) is not None
    version, is_new = catalog.register(tx, app_id, upload.workflow, upload.source, actor)
    return Changed(version, "unchanged" if not is_new else "updated" if existed else "created")


def _repeats_a_file(tx: Transaction, app_id: str, upload: Upload) -> bool:
    """Whether the latest version is from a file given to a server, and says the same.

    It then stays that file's: its secrets are variables, and it gets no address under /hooks.
    """
    head = workflows.head(tx, app_id, upload.workflow.id)
    latest = workflows.version(tx, head.version_id) if head else None
    if latest is None or latest.created_by != FILE_ACTOR:
        return False
    documents = jsontext.load(latest.document), upload.workflow.document
    stored, given = (json.dumps(document, sort_keys=True) for document in documents)
    return stored == given

"""Putting a logged delivery through its workflow's trigger again, as that is now."""

from datetime import UTC, datetime

from foliot.common import jsontext
from foliot.common.clock import SECOND
from foliot.engine.catalog import Catalog, Version
from foliot.engine.core import Engine
from foliot.errors import Conflict
from foliot.plugin import Delivery, Headers
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.models.triggers import DeliveryEntry
from foliot.store.tenants import workflows
from foliot.store.triggers import hooks
from foliot.triggers.judging import Replaying, Verified, judge
from foliot.triggers.receiver import Receiver
from foliot.web.addresses import belongs_to_an_app


def replay(
    store: Store, engine: Engine, receiver: Receiver, entry: DeliveryEntry, actor: str
) -> str:
    """Returns the id of the new entry. The proof was checked when the delivery came."""
    if entry.address is None or entry.headers is None or entry.body is None:
        raise _cannot("it was not a verified event, so nothing of it was kept", "Send it again.")
    version = store.read(lambda tx: _version_now(tx, engine.catalog, receiver, entry))
    if version is None or version.workflow.trigger is None:
        raise _cannot(
            f"workflow '{entry.workflow}' has been deleted, or no longer has a trigger",
            "Register it with one first.",
        )
    verifier = receiver.hooks.bind(version.workflow.trigger, [])
    if isinstance(verifier, str):
        raise _cannot(verifier, "Its body cannot be read without the plugin.")
    headers = receiver.secrets.of(entry.app_id).without_holders(jsontext.load(entry.headers))
    delivery = Delivery(
        method="POST",
        url=entry.address,
        query={},
        headers=Headers(headers),
        body=bytes(entry.body),
        received_at=datetime.fromtimestamp(entry.at / SECOND, UTC),
    )
    event = Verified(delivery, entry.address, headers, jsontext.load(entry.claims or "null"))
    replaying = Replaying(entry.id, entry.first_id or entry.replay_of or entry.id, actor)
    with receiver.parsing.turn(len(delivery.body)):
        [judged] = judge(store, engine, [version], verifier, event, replaying)
    return judged.entry_id


def _version_now(
    tx: Transaction, catalog: Catalog, receiver: Receiver, entry: DeliveryEntry
) -> Version | None:
    """The one that would get the delivery if it came the same way; failing that, the latest."""
    app_id, workflow = entry.app_id, entry.workflow
    version_id = None
    if belongs_to_an_app(entry.address or ""):
        version_id = hooks.version_id(tx, app_id, workflow)
    else:
        for mount in receiver.file_mounts.values():
            for version in mount.versions:
                if (version.app_id, version.workflow.id) == (app_id, workflow):
                    return version
    version_id = version_id or workflows.latest_id(tx, app_id, workflow)
    return catalog.version(tx, version_id) if version_id else None


def _cannot(cause: str, remedy: str) -> Conflict:
    return Conflict(f"This delivery cannot be replayed: {cause}. {remedy}", code="not_replayable")

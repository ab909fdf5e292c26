"""Addresses under /hooks, the secrets that they use, and the delivery log."""

from peewee import (
    BigIntegerField,
    BlobField,
    CompositeKey,
    ForeignKeyField,
    IntegerField,
    TextField,
)

from foliot.store.db.text import EscapedTextField, SealedField
from foliot.store.models.base import Table, add_index, one_of
from foliot.store.models.tenants import App
from foliot.store.models.workflows import WorkflowVersion

OUTCOMES = ("accepted", "applied", "ignored", "deduplicated", "rejected", "forbidden")


class Hook(Table):
    """The version of a workflow that answers under /hooks."""

    address_digest = TextField()
    app = ForeignKeyField(App, index=False)
    workflow = TextField()
    version = ForeignKeyField(WorkflowVersion, index=False)
    version_id: int

    class Meta:
        primary_key = CompositeKey("app", "workflow")


add_index(Hook, "hook_by_address", "address_digest")


class HookSecret(Table):
    """A trigger secret that a hook names. The secret itself may have been deleted since."""

    app = ForeignKeyField(App, index=False)
    workflow = TextField()
    name = TextField()

    class Meta:
        primary_key = CompositeKey("app", "workflow", "name")


class TriggerSecret(Table):
    app = ForeignKeyField(App, index=False)
    name = TextField()
    sealed = SealedField()
    previous_sealed = SealedField(null=True)
    rollover_ends_at = BigIntegerField(null=True)
    updated_at = BigIntegerField()
    updated_by = TextField()

    class Meta:
        primary_key = CompositeKey("app", "name")


class SecretsRevision(Table):
    """Counts the changes to an app's trigger secrets, so that a process can keep them open."""

    app = ForeignKeyField(App, primary_key=True)
    number = BigIntegerField()


class DeliveryEntry(Table):
    """It outlives its run. One that was not verified has no headers and no body."""

    id = TextField(primary_key=True)  # Sorts by `at`.
    app_id = TextField()
    workflow = TextField()
    at = BigIntegerField()
    outcome = TextField(constraints=one_of("outcome", *OUTCOMES))
    reason = EscapedTextField(null=True)
    run_uuid = TextField(null=True)
    replay_of = TextField(null=True)
    actor = TextField(null=True)
    version = IntegerField(null=True)
    address = TextField(null=True)
    event_id = TextField(null=True)  # See `deliveries.event_key`.
    first_id = TextField(null=True)  # Of a replay: the entry that the sender's request made.
    # Alike in the entries of one delivery to a shared address. Only one of them has the content.
    shared_id = TextField(null=True)
    follow_up_id = TextField(null=True)  # Of the workflow, the action and the event ID.
    runs = IntegerField(null=True)
    skipped = IntegerField(null=True)
    bulk_job = TextField(null=True)
    claims = TextField(null=True)  # JSON
    headers = TextField(null=True)  # JSON
    body = BlobField(null=True)


add_index(DeliveryEntry, "delivery_entry_by_app", "app_id workflow outcome id")
add_index(DeliveryEntry, "delivery_entry_by_run", "run_uuid id", "run_uuid IS NOT NULL")
add_index(DeliveryEntry, "delivery_entry_unverified", "app_id workflow id", "address IS NULL")
add_index(DeliveryEntry, "delivery_entry_by_source", "replay_of id", "replay_of IS NOT NULL")
add_index(DeliveryEntry, "delivery_entry_by_event", "event_id app_id id", "event_id IS NOT NULL")
add_index(DeliveryEntry, "delivery_entry_shared", "shared_id id", "shared_id IS NOT NULL")
add_index(
    DeliveryEntry, "delivery_entry_follow_up", "follow_up_id outcome id", "follow_up_id IS NOT NULL"
)


class KeptFollowUp(Table):
    """Waits for runs that have not started yet."""

    entry_id = TextField(primary_key=True)
    match_digest = TextField()  # Of the app, the workflow and the labels.
    event = TextField()  # Alike in the copies and replays of one event.
    ends_at = BigIntegerField()
    actor = TextField()
    signal = TextField(null=True)  # Null for a cancel.
    idempotency_key = TextField(null=True)
    payload_bytes = IntegerField()
    payload = TextField()  # JSON


add_index(KeptFollowUp, "kept_follow_up_by_match", "match_digest entry_id")
add_index(KeptFollowUp, "kept_follow_up_by_end", "ends_at")


class ErasureLead(Table):
    """Leads to deliveries that are still to be erased, because this run was purged with them."""

    run_uuid = TextField()
    lead_id = TextField()  # Of the run, or of a delivery.
    app_id = TextField()

    class Meta:
        primary_key = CompositeKey("run_uuid", "lead_id")

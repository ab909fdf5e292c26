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

OUTCOMES = ("accepted", "ignored", "deduplicated", "rejected", "forbidden")


class Hook(Table):
    """The version of a workflow that answers under /hooks."""

    address_digest = TextField(primary_key=True)
    app = ForeignKeyField(App, index=False)
    workflow = TextField()
    version = ForeignKeyField(WorkflowVersion, index=False)
    version_id: int


add_index(Hook, "hook_by_workflow", "app workflow", unique=True)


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
    headers = TextField(null=True)  # JSON
    body = BlobField(null=True)


add_index(DeliveryEntry, "delivery_entry_by_app", "app_id workflow outcome id")
add_index(DeliveryEntry, "delivery_entry_by_run", "run_uuid id", "run_uuid IS NOT NULL")
add_index(DeliveryEntry, "delivery_entry_unverified", "app_id workflow id", "address IS NULL")
add_index(DeliveryEntry, "delivery_entry_by_source", "replay_of", "replay_of IS NOT NULL")


class ErasureLead(Table):
    """Leads to deliveries that are still to be erased, because this run was purged with them."""

    run_uuid = TextField()
    lead_id = TextField()  # Of the run, or of a delivery.
    app_id = TextField()

    class Meta:
        primary_key = CompositeKey("run_uuid", "lead_id")

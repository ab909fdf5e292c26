"""Workflows and their immutable versions."""

from peewee import (
    BigAutoField,
    BigIntegerField,
    BooleanField,
    CompositeKey,
    ForeignKeyField,
    IntegerField,
    TextField,
)

from foliot.store.db.text import EscapedTextField
from foliot.store.models.base import Table, add_index
from foliot.store.models.tenants import App


class WorkflowVersion(Table):
    id = BigAutoField()
    app = ForeignKeyField(App, index=False)
    app_id: str
    workflow = TextField()
    number = IntegerField()
    digest = TextField()
    created_at = BigIntegerField()
    created_by = TextField()
    document = TextField()  # JSON
    source = EscapedTextField()  # As it was written, comments and all.


add_index(WorkflowVersion, "workflow_version_number", "app workflow number", unique=True)


class WorkflowHead(Table):
    """Points at the latest version."""

    app = ForeignKeyField(App, index=False)
    workflow = TextField()
    version = ForeignKeyField(WorkflowVersion, index=False)
    version_id: int
    deleted = BooleanField()

    class Meta:
        primary_key = CompositeKey("app", "workflow")


class Pause(Table):
    app = ForeignKeyField(App, index=False)
    workflow = TextField()
    step = TextField()
    actor = TextField()
    reason = EscapedTextField(null=True)
    at = BigIntegerField()
    state = TextField()  # pausing, paused or resuming

    class Meta:
        primary_key = CompositeKey("app", "workflow", "step")


add_index(Pause, "pause_under_way", "app", "state <> 'paused'")

"""Workspaces, their apps, and the record of what was done with the apps' credentials."""

from peewee import BigAutoField, BigIntegerField, ForeignKeyField, TextField

from foliot.store.db.text import EscapedTextField, SealedField
from foliot.store.models.base import Table, add_index

DEFAULT_WORKSPACE = "default"


class Workspace(Table):
    id = TextField(primary_key=True)
    name = EscapedTextField()
    created_at = BigIntegerField()


class App(Table):
    id = TextField(primary_key=True)
    workspace = ForeignKeyField(Workspace, index=False)
    workspace_id: str
    name = EscapedTextField()
    name_digest = TextField()  # Of the case-folded name.
    description = EscapedTextField(null=True)
    handler_url = TextField(null=True)
    api_key_hash = TextField(unique=True)
    api_key_by = TextField(null=True)  # The actor who was shown the key, if that is known.
    signing_secret = SealedField()
    previous_signing_secret = SealedField(null=True)
    rollover_ends_at = BigIntegerField(null=True)
    created_at = BigIntegerField()


add_index(App, "app_name", "workspace name_digest", unique=True)


class ScopedKey(Table):
    """A further key of an app. The row outlives the key, for the credential history."""

    id = TextField(primary_key=True)
    app = ForeignKeyField(App, index=False)
    name = EscapedTextField()
    scope = TextField()
    key_hash = TextField(unique=True)
    created_by = TextField()  # An actor.
    created_at = BigIntegerField()
    expires_at = BigIntegerField(null=True)
    last_used_at = BigIntegerField(null=True)
    deleted_at = BigIntegerField(null=True)


add_index(ScopedKey, "scoped_key_by_app", "app created_at", "deleted_at IS NULL")


class AuditEntry(Table):
    id = BigAutoField()
    app = ForeignKeyField(App, index=False)
    action = TextField()
    actor = TextField()
    reason = EscapedTextField(null=True)
    subject = TextField(null=True)  # A trigger secret's name, or a scoped key's id.
    at = BigIntegerField()


add_index(AuditEntry, "audit_entry_by_app", "app id")


class KeyCheck(Table):
    """One sealed value, so that a wrong master key is found before it is needed."""

    id = BigIntegerField(primary_key=True)
    sealed = SealedField()

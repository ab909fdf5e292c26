"""Who last resumed a step, and why."""

from peewee import (
    BigIntegerField,
    CompositeKey,
    ForeignKeyField,
    TextField,
)

from foliot.store.db.text import EscapedTextField
from foliot.store.models.base import Table
from foliot.store.models.tenants import App


class Resumption(Table):
    app = ForeignKeyField(App, index=False)
    workflow = TextField()
    step = TextField()
    actor = TextField()
    reason = EscapedTextField(null=True)
    at = BigIntegerField()

    class Meta:
        primary_key = CompositeKey("app", "workflow", "step")

"""The labels of runs."""

from peewee import BigIntegerField, CompositeKey, ForeignKeyField, TextField

from foliot.store.db.text import EscapedTextField
from foliot.store.models.base import Table, add_index
from foliot.store.models.runs import Run


class RunLabel(Table):
    """It repeats its run's app and age, so that the index alone finds an app's newest."""

    run = ForeignKeyField(Run, index=False, on_delete="CASCADE")
    name = TextField()
    digest = TextField()  # Of the name and the whole value.
    app_id = TextField()
    created_at = BigIntegerField()
    value = EscapedTextField()

    class Meta:
        primary_key = CompositeKey("run", "name")


add_index(RunLabel, "run_label_by_value", "digest app_id created_at run")

"""What a durable function keeps with its run, and the links that answer waits."""

from peewee import BigIntegerField, CompositeKey, ForeignKeyField, IntegerField, TextField

from foliot.store.models.base import Table, add_index
from foliot.store.models.runs import Run

IS_OPEN = "status IN ('waiting', 'due')"


class StepCall(Table):
    """`CallRecord` explains the columns."""

    run = ForeignKeyField(Run, index=False, on_delete="CASCADE")
    item = IntegerField()
    name = TextField()
    key = TextField()
    call_id = TextField()
    call_name = TextField()
    n = IntegerField()
    kind = TextField()
    number = IntegerField()
    status = TextField()
    ended_number = IntegerField(null=True)
    attempts = IntegerField()
    token = TextField(null=True)
    due_at = BigIntegerField(null=True)
    wait_id = TextField(null=True)
    workflow = TextField(null=True)
    child = TextField(null=True)
    data_bytes = IntegerField()
    started_at = BigIntegerField(null=True)
    ended_at = BigIntegerField(null=True)
    signals = TextField(null=True)
    skip_reason = TextField(null=True)
    error_class = TextField(null=True)
    error_message = TextField(null=True)
    data = TextField(null=True)  # JSON. Last, so that SQLite can read the rest without it.

    class Meta:
        primary_key = CompositeKey("run", "item", "name", "key")


add_index(StepCall, "step_call_open", "run name item", IS_OPEN)
add_index(StepCall, "step_call_ended", "run item name ended_number", "ended_number IS NOT NULL")


class KeptState(Table):
    """An earlier version of a run's state, for as long as a task that was sent it needs it."""

    run = ForeignKeyField(Run, index=False, on_delete="CASCADE")
    number = IntegerField()  # The state's version.
    state = TextField()  # JSON

    class Meta:
        primary_key = CompositeKey("run", "number")


class Link(Table):
    """An address that gives one signal to one wait."""

    token = TextField(primary_key=True)
    run = ForeignKeyField(Run, index=False, on_delete="CASCADE")
    run_id: int
    # The step or item that was given it, and by which of its calls. Zero is for none.
    name = TextField()
    item = IntegerField()
    call_number = IntegerField()
    address = TextField()  # Of the wait: a step's name, or a call's address.
    signal = TextField()
    state = TextField()  # unused, used or revoked


add_index(Link, "link_of_step", "run name item")

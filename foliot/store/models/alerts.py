"""What the operator is yet to be told, and how far Foliot has looked."""

from peewee import BigIntegerField, TextField

from foliot.store.db.text import EscapedTextField
from foliot.store.models.base import Table, add_index
from foliot.store.models.runs import Task


class Alert(Table):
    """Troubles of one kind and cause. Once told, the row stays for as long as it must be quiet."""

    id = TextField(primary_key=True)  # A digest of the next five.
    kind = TextField()
    app_id = TextField()
    workflow = TextField()
    step = TextField(null=True)
    cause = TextField(null=True)
    untold = BigIntegerField()
    found_at = BigIntegerField()
    quiet_until = BigIntegerField()
    example_id = TextField()  # Of a run, a delivery or a schedule.
    example_message = EscapedTextField(null=True)


class AlertMark(Table):
    """A time that only one process can move on from: a watermark, or the last turn at a job."""

    name = TextField(primary_key=True)
    at = BigIntegerField()


add_index(Task, "task_failing", "app_id workflow name", "failures >= 3")

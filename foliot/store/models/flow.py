"""What paces and orders work: limits, concurrency queues and schedules."""

from peewee import (
    BigAutoField,
    BigIntegerField,
    BooleanField,
    CompositeKey,
    DoubleField,
    IntegerField,
    TextField,
)

from foliot.store.models.base import Table, add_index, one_of


class StepLimit(Table):
    """The state of one `limit`, as of the last task that tried to pass it."""

    limit_id = TextField(primary_key=True)
    opens_at = DoubleField()
    concurrency = IntegerField(null=True)


class Permit(Table):
    """An attempt that counts against something. It outlives a repair, as the work itself does."""

    token = TextField()
    limit_id = TextField()
    expires_at = BigIntegerField()

    class Meta:
        primary_key = CompositeKey("token", "limit_id")


add_index(Permit, "permit_by_limit", "limit_id expires_at")


class Place(Table):
    """A run in the queue of its concurrency key. It may outlive the run, until it is tidied."""

    id = BigAutoField()
    queue = TextField()  # A digest of the app, the workflow and the key.
    line = TextField()  # See `due_work.Line`.
    run_id = BigIntegerField()
    state = TextField(constraints=one_of("state", "waiting", "holding", "leaving"))
    displaces = BooleanField()
    due_at = BigIntegerField(null=True)  # When its queue must be looked at again.


add_index(Place, "place_in_queue", "queue state id")
add_index(Place, "place_of_run", "run_id")
add_index(Place, "place_due", "due_at", "due_at IS NOT NULL")
add_index(Place, "place_due_in_line", "line due_at", "due_at IS NOT NULL")
add_index(Place, "place_due_in_queue", "queue due_at", "due_at IS NOT NULL")


class Schedule(Table):
    app_id = TextField()
    workflow = TextField()
    version_id = BigIntegerField()
    next_at = BigIntegerField(null=True, index=True)
    last_run = TextField(null=True)

    class Meta:
        primary_key = CompositeKey("app_id", "workflow")


add_index(Schedule, "schedule_of_app", "app_id next_at")

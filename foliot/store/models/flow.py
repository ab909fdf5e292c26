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

from foliot.store.db.text import EscapedTextField
from foliot.store.models.base import Table, add_index, one_of
from foliot.store.models.runs import Task


class StepLimit(Table):
    """The state of one `limit`, or of one of its keys, as of the last task that tried to pass."""

    limit_id = TextField(primary_key=True)  # See `limits.id_of`.
    group_id = TextField()
    key_paths = TextField()  # See `limits.Rule`.
    opens_at = DoubleField()
    concurrency = IntegerField(null=True)
    idle_at = BigIntegerField(index=True)  # When to see whether the row is still needed.


add_index(StepLimit, "step_limit_in_group", "group_id limit_id")


class KeyTurn(Table):
    """A key of a limit has tasks in a line. See `key_turns`."""

    id = BigAutoField()
    line = TextField()
    group_id = TextField()
    limit_id = TextField()
    due_at = BigIntegerField()


add_index(KeyTurn, "key_turn_in_line", "line due_at id")
add_index(KeyTurn, "key_turn_of_key", "group_id limit_id")

IS_KEYED = "phase IN ('push', 'pull') AND NOT paused AND substr(limit_id, 1, 1) = '*'"
add_index(Task, "task_keyed", "limit_id line due_at", IS_KEYED)


class Permit(Table):
    """An attempt that counts against something. It outlives a repair, as the work itself does."""

    token = TextField()
    limit_id = TextField()
    expires_at = BigIntegerField()

    class Meta:
        primary_key = CompositeKey("token", "limit_id")


add_index(Permit, "permit_by_limit", "limit_id expires_at")
add_index(Permit, "permit_by_expiry", "expires_at")


class Place(Table):
    """A run in the queue of its concurrency key. It may outlive the run, until it is tidied."""

    id = BigAutoField()
    queue = TextField()  # A digest of the app, the workflow and the key.
    key = EscapedTextField(null=True)  # For people to read, so a long one is cut short.
    line = TextField()  # See `due_work.Line`.
    run_id = BigIntegerField()
    state = TextField(constraints=one_of("state", "waiting", "holding", "leaving"))
    displaces = BooleanField()
    due_at = BigIntegerField(null=True)  # When its queue must be looked at again.


add_index(Place, "place_in_queue", "queue state id")
IS_STAYING = "state <> 'leaving'"
add_index(Place, "place_of_workflow", "line queue", IS_STAYING)
add_index(Place, "place_of_run", "run_id")
add_index(Place, "place_due", "due_at", "due_at IS NOT NULL")
add_index(Place, "place_due_in_line", "line due_at", "due_at IS NOT NULL")
add_index(Place, "place_due_in_queue", "queue due_at", "due_at IS NOT NULL")


class Schedule(Table):
    """One that an app made, or a copy of the one in a workflow's latest version."""

    app_id = TextField()
    id = TextField()
    workflow = TextField()
    version_id = BigIntegerField()  # The latest whose schema the parameters are known to fit.
    cron = EscapedTextField()
    timezone = TextField()
    overlap = TextField()
    paused = BooleanField()
    next_at = BigIntegerField(null=True, index=True)
    planned_at = BigIntegerField(index=True)  # What the clock said when `next_at` was worked out.
    last_run = TextField(null=True)
    skipped_ticks = BigIntegerField()
    # Of the ticks that were skipped since one last started a run.
    skipped_in_a_row = BigIntegerField()
    skipped_at = BigIntegerField(null=True)
    skip_cause = TextField(null=True)
    skip_message = EscapedTextField(null=True)
    params = TextField()  # JSON. Last, so that SQLite can read the rest without it.

    class Meta:
        primary_key = CompositeKey("app_id", "id")


IS_SKIPPING = "skipped_at IS NOT NULL"

add_index(Schedule, "schedule_of_app", "app_id next_at")
add_index(Schedule, "schedule_of_workflow", "app_id workflow id")
add_index(Schedule, "schedule_skipping", "skipped_at", IS_SKIPPING)
add_index(Schedule, "schedule_skipping_in_app", "app_id skipped_at", IS_SKIPPING)

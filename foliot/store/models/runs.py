"""A run and all that is purged with it.

Rows that change often are narrow; JSON of any size lives in tables of its own. Runs refer to their
app and version without a foreign key, which in Postgres would lock those rows at every start.
"""

from peewee import (
    BigAutoField,
    BigIntegerField,
    BooleanField,
    CompositeKey,
    ForeignKeyField,
    IntegerField,
    TextField,
)

from foliot.store.models.base import Table, add_index, one_of
from foliot.store.text import EscapedTextField


class Run(Table):
    id = BigAutoField()
    uuid = TextField(unique=True)
    app_id = TextField()
    workflow = TextField()
    version_id = BigIntegerField()
    status = TextField(constraints=one_of("status", "running", "completed", "failed", "cancelled"))
    key_digest = TextField(null=True)
    idempotency_digest = TextField(null=True)
    created_at = BigIntegerField()
    ended_at = BigIntegerField(null=True)
    open_steps = IntegerField()
    last_event = IntegerField()
    state_version = IntegerField()
    # The first failure that will fail the run. It is shown once the run has ended.
    error_class = TextField(null=True)
    error_step = TextField(null=True)
    error_message = EscapedTextField(null=True)


add_index(
    Run,
    "run_idempotency",
    "app_id workflow idempotency_digest",
    "idempotency_digest IS NOT NULL",
    unique=True,
)
add_index(Run, "run_by_key", "key_digest created_at id", "key_digest IS NOT NULL")
add_index(Run, "run_by_time", "created_at id")
add_index(Run, "run_by_app", "app_id created_at id")
add_index(Run, "run_by_workflow", "app_id workflow created_at id")
add_index(Run, "run_unfinished", "status app_id created_at id", "status <> 'completed'")
add_index(Run, "run_by_end", "status ended_at", "ended_at IS NOT NULL")


class RunPayload(Table):
    run = ForeignKeyField(Run, primary_key=True, on_delete="CASCADE")
    key = EscapedTextField(null=True)
    idempotency_key = EscapedTextField(null=True)
    params = TextField()  # JSON
    state = TextField()  # JSON


class Step(Table):
    """A step that nothing has happened to yet has no row."""

    run = ForeignKeyField(Run, index=False, on_delete="CASCADE")
    item = IntegerField()
    name = TextField()
    status = TextField(
        constraints=one_of(
            "status", "pending", "waiting", "running", "completed", "failed", "skipped", "cancelled"
        )
    )
    open_dependencies = IntegerField()
    attempts = IntegerField()
    task_id = TextField(null=True)
    answer = TextField(null=True)
    skip_cause = TextField(null=True)
    skip_reason = EscapedTextField(null=True)
    has_output = BooleanField()
    started_at = BigIntegerField(null=True)
    ended_at = BigIntegerField(null=True)
    error_class = TextField(null=True)
    error_message = EscapedTextField(null=True)
    error_status = IntegerField(null=True)
    error_body = EscapedTextField(null=True)

    class Meta:
        primary_key = CompositeKey("run", "item", "name")


class StepOutput(Table):
    run = ForeignKeyField(Run, index=False, on_delete="CASCADE")
    item = IntegerField()
    name = TextField()
    output = TextField()  # JSON

    class Meta:
        primary_key = CompositeKey("run", "item", "name")


class Task(Table):
    """The hot table: one row for each step that is waiting or running, and nothing else."""

    run = ForeignKeyField(Run, index=False, on_delete="CASCADE")
    item = IntegerField()
    name = TextField()
    task_id = TextField()
    app_id = TextField()
    workflow = TextField()
    queue = TextField(
        constraints=one_of("queue", "push", "pull", "pushing", "claimed", "sleep", "signal")
    )
    due_at = BigIntegerField(null=True)
    paused = BooleanField()
    failures = IntegerField()
    holder = TextField(null=True)
    token = TextField(null=True)
    deadline = BigIntegerField(null=True)
    signals = TextField(null=True)

    class Meta:
        primary_key = CompositeKey("run", "item", "name")


add_index(Task, "task_by_id", "task_id")
add_index(Task, "task_push", "app_id due_at", "queue = 'push' AND NOT paused")
add_index(Task, "task_pull", "app_id workflow name due_at", "queue = 'pull' AND NOT paused")
add_index(Task, "task_paused", "app_id workflow name", "paused")
add_index(Task, "task_held", "holder", "holder IS NOT NULL")
add_index(Task, "task_timer", "due_at", "queue IN ('claimed', 'sleep', 'signal')")


class Event(Table):
    """A run's history. Rows are only ever added."""

    run = ForeignKeyField(Run, index=False, on_delete="CASCADE")
    number = IntegerField()
    at = BigIntegerField()
    type = TextField()
    step = TextField(null=True)
    actor = TextField(null=True)
    detail = TextField(null=True)  # JSON

    class Meta:
        primary_key = CompositeKey("run", "number")


class Signal(Table):
    run = ForeignKeyField(Run, index=False, on_delete="CASCADE")
    number = IntegerField()  # Of its event in the history.
    name = TextField()
    idempotency_digest = TextField(null=True)
    taken = BooleanField()
    payload = TextField()  # JSON

    class Meta:
        primary_key = CompositeKey("run", "number")


class Process(Table):
    """A heartbeat. The pushes of a process that falls silent are sent again."""

    id = TextField(primary_key=True)
    seen_at = BigIntegerField()


class LastPush(Table):
    app_id = TextField(primary_key=True)
    at = BigIntegerField()
    error_class = TextField(null=True)
    status = IntegerField(null=True)


class DedupWindow(Table):
    """An event ID that was seen lately. It outlives its run if that is purged."""

    digest = TextField(primary_key=True)  # Of the app, the workflow and the event ID.
    ends_at = BigIntegerField(index=True)

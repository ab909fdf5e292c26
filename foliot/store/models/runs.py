"""A run and all that is purged with it.

Rows that change often are narrow; JSON of any size lives in tables of its own. Runs refer to their
app and version without a foreign key, which in Postgres would lock those rows at every start.
"""

from peewee import (
    SQL,
    BigAutoField,
    BigIntegerField,
    BooleanField,
    CompositeKey,
    ForeignKeyField,
    IntegerField,
    TextField,
)

from foliot.store.db.text import EscapedTextField
from foliot.store.models.base import Table, add_index, one_of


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
    revision = IntegerField(constraints=[SQL("DEFAULT 0")])
    state_version = IntegerField()
    state_bytes = IntegerField()
    place = TextField(null=True, constraints=one_of("place", "waiting", "holding"))
    scheduled_at = BigIntegerField(null=True)
    traceparent = TextField(null=True)
    undoing = TextField(null=True)
    reopened_at = BigIntegerField(null=True)
    # Of a child run.
    root = ForeignKeyField("self", null=True, index=False, on_delete="CASCADE")
    root_id: int | None
    parent_uuid = TextField(null=True)
    parent_step = TextField(null=True)
    parent_item = IntegerField(null=True)
    depth = IntegerField(null=True)
    ordinal = IntegerField(null=True)  # Among the descendants of its root, from 1.
    # The first failure that will fail the run. It is shown once the run has ended.
    error_class = TextField(null=True)
    error_step = TextField(null=True)
    error_message = EscapedTextField(null=True)
    error_cause = TextField(null=True)  # See `causes`.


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
add_index(Run, "run_by_root", "root ordinal", "root_id IS NOT NULL")
add_index(Run, "run_by_parent", "parent_uuid", "parent_uuid IS NOT NULL")
# Apart, because retention must not wade through the children of roots that it has to keep.
add_index(Run, "root_by_end", "status ended_at", "ended_at IS NOT NULL AND root_id IS NULL")
add_index(Run, "child_by_end", "status ended_at", "ended_at IS NOT NULL AND root_id IS NOT NULL")


class RunPayload(Table):
    run = ForeignKeyField(Run, primary_key=True, on_delete="CASCADE")
    key = EscapedTextField(null=True)
    idempotency_key = EscapedTextField(null=True)
    params_length = IntegerField()  # In bytes.
    state = TextField()  # JSON
    params = TextField()  # JSON. Last, so that SQLite can read the rest without it.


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
    output_bytes = IntegerField()
    started_at = BigIntegerField(null=True)
    ended_at = BigIntegerField(null=True)
    error_class = TextField(null=True)
    error_message = EscapedTextField(null=True)
    error_cause = TextField(null=True)  # See `causes`.
    error_status = IntegerField(null=True)
    error_body = EscapedTextField(null=True)
    child = TextField(null=True)
    item_counts = TextField(null=True)  # The numbers of an `ItemCounts`, in hexadecimal.
    call_counts = TextField(null=True)  # Likewise, of a `CallCounts`.
    error_call = TextField(null=True)
    marks = IntegerField()  # A bit for each of `has_acted`, `undone` and `stays_skipped`.

    class Meta:
        primary_key = CompositeKey("run", "item", "name")


class StepOutput(Table):
    run = ForeignKeyField(Run, index=False, on_delete="CASCADE")
    item = IntegerField()
    name = TextField()
    output = TextField()  # JSON

    class Meta:
        primary_key = CompositeKey("run", "item", "name")


class StepInput(Table):
    """One item of a `for_each` list; for the whole step, what held the list, without it."""

    run = ForeignKeyField(Run, index=False, on_delete="CASCADE")
    item = IntegerField()
    name = TextField()
    input = TextField()  # JSON

    class Meta:
        primary_key = CompositeKey("run", "item", "name")


class Task(Table):
    """One row for each step or item that is waiting or running, so the table stays small."""

    run = ForeignKeyField(Run, index=False, on_delete="CASCADE")
    item = IntegerField()
    name = TextField()
    task_id = TextField()
    app_id = TextField()
    workflow = TextField()
    phase = TextField()
    reason = TextField(null=True)
    line = TextField()  # See `due_work.Line`.
    limit_id = TextField()
    due_at = BigIntegerField(null=True)
    paused = BooleanField()
    failures = IntegerField()
    faults = IntegerField()
    holder = TextField(null=True)
    token = TextField(null=True)
    deadline = BigIntegerField(null=True)
    signals = TextField(null=True)
    state_version = IntegerField(null=True)

    class Meta:
        primary_key = CompositeKey("run", "item", "name")


IS_PUSH = "phase = 'push' AND NOT paused"
IS_PULL = "phase = 'pull' AND NOT paused"
IS_CHECK = "phase = 'check'"
# Not as NOT IN, for which SQLite would build a table of the values each time that a row is written.
IS_TIMER = (
    "phase <> 'pushing' AND phase <> 'push' AND phase <> 'pull' AND phase <> 'check' "
    "AND due_at IS NOT NULL"
)

add_index(Task, "task_by_id", "task_id", "item >= 0")
add_index(Task, "task_by_state", "run state_version", "item >= 0 AND state_version IS NOT NULL")
add_index(Task, "task_push", "line due_at", IS_PUSH)
add_index(Task, "task_pull", "app_id line due_at", IS_PULL)
add_index(Task, "task_check", "line due_at", IS_CHECK)
add_index(Task, "task_paused", "app_id workflow name", "paused")
add_index(Task, "task_held", "holder", "holder IS NOT NULL")
add_index(Task, "task_timer", "due_at", IS_TIMER)
add_index(Task, "task_timer_line", "line due_at", IS_TIMER)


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
    address = TextField(null=True)  # Of the one wait that may take it. See `Link`.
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

"""A bulk job, the runs that it was given, and what became of each."""

from peewee import (
    BigAutoField,
    BigIntegerField,
    BooleanField,
    CompositeKey,
    DoubleField,
    ForeignKeyField,
    IntegerField,
    TextField,
)

from foliot.store.db.text import EscapedTextField
from foliot.store.models.base import Table, add_index, one_of
from foliot.store.models.tenants import App


class BulkJob(Table):
    id = BigAutoField()
    uuid = TextField(unique=True)
    app = ForeignKeyField(App, index=False)
    app_id: str
    action = TextField()
    status = TextField(constraints=one_of("status", "running", "completed", "failed", "cancelled"))
    dry_run = BooleanField()
    per_second = DoubleField(null=True)
    due_at = DoubleField()  # Of its next run. Whole milliseconds would distort a fast pace.
    total = IntegerField()
    done = IntegerField()  # Also its place among its runs.
    failed = IntegerField()
    actor = TextField()
    reason = EscapedTextField(null=True)
    created_at = BigIntegerField()
    ended_at = BigIntegerField(null=True)
    stopped_by = TextField(null=True)
    stop_reason = EscapedTextField(null=True)
    from_job = TextField(null=True)  # The id of the dry run that chose its runs.
    batch = EscapedTextField(null=True)  # Alike in the jobs of one action over several apps.
    idempotency_digest = TextField(null=True)
    request_digest = TextField(null=True)  # Tells a repeat from another request with its key.


add_index(BulkJob, "bulk_job_by_app", "app id")
add_index(BulkJob, "bulk_job_by_batch", "batch id", "batch IS NOT NULL")
add_index(BulkJob, "bulk_job_running", "app due_at", "status = 'running'")
add_index(BulkJob, "bulk_job_by_end", "ended_at", "ended_at IS NOT NULL")
add_index(
    BulkJob,
    "bulk_job_idempotency",
    "app idempotency_digest",
    "idempotency_digest IS NOT NULL",
    unique=True,
)


class BulkRequest(Table):
    """The JSON of a job, apart from the row that every turn rewrites."""

    job = ForeignKeyField(BulkJob, primary_key=True, on_delete="CASCADE")
    caller = TextField()
    arguments = TextField()  # As `Control` takes them.
    as_sent = TextField()  # `args` and `filter`, to show.
    must_match = TextField(null=True)  # A `RunFilter` that each run is held to at its turn.


class BulkChunk(Table):
    """Many ids to a row, so that the largest job is stored in one short transaction."""

    job = ForeignKeyField(BulkJob, index=False, on_delete="CASCADE")
    number = IntegerField()
    run_uuids = TextField()  # JSON

    class Meta:
        primary_key = CompositeKey("job", "number")


class BulkResult(Table):
    job = ForeignKeyField(BulkJob, index=False, on_delete="CASCADE")
    number = IntegerField()  # From 1.
    run_uuid = EscapedTextField()
    at = BigIntegerField()
    will_run = TextField()  # JSON, like the next two.
    plan = TextField(null=True)
    warnings = TextField(null=True)
    error_code = TextField(null=True)
    error_message = EscapedTextField(null=True)

    class Meta:
        primary_key = CompositeKey("job", "number")

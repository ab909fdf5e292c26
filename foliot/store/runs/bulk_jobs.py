"""Bulk jobs. Whoever changes one holds the lock on its row."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from foliot.common import jsontext
from foliot.store.db.text import escape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.bulk_jobs import BulkChunk, BulkJob, BulkRequest, BulkResult
from foliot.store.models.runs import Run, RunPayload

_CHUNK = 500
_PART = 5000
_RESULTS_AT_A_TIME = 32

_HEADS = Statement("""
    SELECT app_id, id, due_at FROM (
        SELECT app_id, id, due_at,
               row_number() OVER (PARTITION BY app_id ORDER BY due_at, done, id) AS place
        FROM bulk_job WHERE status = 'running'
    ) jobs WHERE place = 1
""")
_ADD_CHUNK = Statement("""
    INSERT INTO bulk_chunk (job_id, number, run_uuids) VALUES (:job_id, :number, :run_uuids)
""")
_ADD_RESULT = Statement("""
    INSERT INTO bulk_result (job_id, number, run_uuid, at, will_run, plan, warnings,
                             error_code, error_message)
    VALUES (:job_id, :number, :run_uuid, :at, :will_run, :plan, :warnings,
            :error_code, :error_message)
""")
_SUCCEEDED = Statement("""
    SELECT run_uuid FROM bulk_result
    WHERE job_id = :job_id AND number > :after AND number <= :last AND error_code IS NULL
    ORDER BY number
""")


class Head(NamedTuple):
    """The job of an app that has been due for longest."""

    app_id: str
    job_id: int
    due_at: float


class Outcome(NamedTuple):
    will_run: Sequence[str] = ()
    error_code: str | None = None
    error_message: str | None = None
    plan: Sequence[tuple[str, str, int | None]] = ()
    """The step, action and items of each entry."""
    warnings: Sequence[tuple[str, str, str | None]] = ()
    """The code, message and step of each."""


def chunked(run_uuids: Sequence[str]) -> list[str]:
    return [jsontext.dump(run_uuids[at : at + _CHUNK]) for at in range(0, len(run_uuids), _CHUNK)]


def add(
    tx: Transaction, chunks: list[str], request: Mapping[str, str | None], **columns: Any
) -> BulkJob:
    job = tx.create(
        BulkJob, status="running", done=0, failed=0, created_at=tx.now, due_at=tx.now, **columns
    )
    tx.change(BulkRequest.insert(job=job.id, **request))
    for number, chunk in enumerate(chunks):
        tx.append(_ADD_CHUNK, (job.id, number, chunk))
    if not chunks:
        end(tx, job, "completed")
    return job


def find(tx: Transaction, app_id: str, uuid: str, *, lock: bool = False) -> BulkJob | None:
    return tx.get(BulkJob, BulkJob.uuid == escape(uuid), BulkJob.app == app_id, lock=lock)


def with_key(tx: Transaction, app_id: str, key_digest: str) -> BulkJob | None:
    return tx.get(BulkJob, BulkJob.app == app_id, BulkJob.idempotency_digest == key_digest)


def request_of(tx: Transaction, job: BulkJob) -> BulkRequest:
    request = tx.get(BulkRequest, BulkRequest.job == job.id)
    assert request is not None, "stored and deleted with its job"
    return request


def page(
    tx: Transaction,
    app_ids: list[str] | None,
    status: str | None,
    dry_run: bool | None,
    batch: str | None,
    *,
    before: int | None,
    limit: int,
) -> list[BulkJob]:
    query = BulkJob.select()
    if app_ids is not None:
        query = query.where(BulkJob.app.in_(app_ids))
    if batch is not None:
        query = query.where(BulkJob.batch == batch)
    if status is not None:
        query = query.where(BulkJob.status == status)
    if dry_run is not None:
        query = query.where(BulkJob.dry_run == dry_run)
    if before is not None:
        query = query.where(BulkJob.id < before)
    return tx.select(query.order_by(BulkJob.id.desc()).limit(limit))


def heads(tx: Transaction) -> list[Head]:
    return [Head(*row) for row in tx.run(_HEADS)]


def take(tx: Transaction, job_id: int) -> BulkJob | None:
    """Lock the job, if it is due and no other process has it."""
    query = BulkJob.select().where(
        BulkJob.id == job_id, BulkJob.status == "running", BulkJob.due_at <= tx.now
    )
    job: BulkJob | None = tx.first(tx.locking(query, skip_locked=True))
    return job


def next_runs(tx: Transaction, job: BulkJob, limit: int) -> list[str]:
    number, offset = divmod(job.done, _CHUNK)
    chunk = tx.get(BulkChunk, BulkChunk.job == job.id, BulkChunk.number == number)
    assert chunk is not None, "kept until the job ends"
    run_uuids: list[str] = jsontext.load(chunk.run_uuids)
    return run_uuids[offset : offset + limit]


def add_result(tx: Transaction, job: BulkJob, run_uuid: str, outcome: Outcome) -> None:
    """Counts it in `job`, which must then be saved."""
    job.done += 1
    job.failed += outcome.error_code is not None
    preview = map(jsontext.dump, (outcome.will_run, outcome.plan, outcome.warnings))
    error = outcome.error_code, escape(outcome.error_message)
    tx.append(_ADD_RESULT, (job.id, job.done, escape(run_uuid), tx.now, *preview, *error))


def save(tx: Transaction, job: BulkJob) -> None:
    changing = ("status", "due_at", "done", "failed", "ended_at", "stopped_by", "stop_reason")
    values = {column: getattr(job, column) for column in changing}
    tx.change(BulkJob.update(**values).where(BulkJob.id == job.id))


def end(
    tx: Transaction, job: BulkJob, status: str, reason: str | None = None, by: str | None = None
) -> None:
    job.status, job.ended_at, job.stop_reason, job.stopped_by = status, tx.now, reason, by
    save(tx, job)
    if job.dry_run or job.done == job.total:  # Otherwise they tell which runs were not reached.
        tx.change(BulkChunk.delete().where(BulkChunk.job == job.id))


def postpone(tx: Transaction, job_id: int, due_at: int) -> None:
    tx.change(BulkJob.update(due_at=due_at).where(BulkJob.id == job_id))


def results(
    tx: Transaction,
    job: BulkJob,
    *,
    status: str | None,
    error_code: str | None,
    run_uuid: str | None,
    after: int,
) -> Iterator[BulkResult]:
    """They are read as they are asked for, since each may name a thousand steps."""
    query = BulkResult.select().where(BulkResult.job == job.id)
    if status is not None:
        query = query.where(BulkResult.error_code.is_null(status == "succeeded"))
    if error_code is not None:
        query = query.where(BulkResult.error_code == escape(error_code))
    if run_uuid is not None:
        query = query.where(BulkResult.run_uuid == run_uuid)
    query = query.order_by(BulkResult.number).limit(_RESULTS_AT_A_TIME)
    while True:
        some = tx.select(query.where(BulkResult.number > after))
        yield from some
        if len(some) < _RESULTS_AT_A_TIME:
            return
        after = some[-1].number


def not_reached(tx: Transaction, job: BulkJob, after: int) -> Iterator[tuple[int, str]]:
    """The number and id of each run that is still to come, or that the job ended without."""
    done = max(after, job.done)
    for number in range(done // _CHUNK, job.total // _CHUNK + 1):
        chunk = tx.get(BulkChunk, BulkChunk.job == job.id, BulkChunk.number == number)
        placed = enumerate(jsontext.load(chunk.run_uuids) if chunk else (), number * _CHUNK + 1)
        yield from (each for each in placed if each[0] > done)


def key_of_run(tx: Transaction, app_id: str, run_uuid: str) -> str | None:
    run = Run.select(Run.id).where(Run.uuid == escape(run_uuid), Run.app_id == app_id)
    payload = tx.first(RunPayload.select(RunPayload.key).where(RunPayload.run == run))
    return payload.key if payload else None


def succeeded(tx: Transaction, job: BulkJob) -> list[str]:
    """The runs that took its action, in order."""
    uuids: list[str] = []
    # In parts, since no other request is served while Postgres's rows are being unpacked.
    for after in range(0, job.done, _PART):
        rows = tx.run(_SUCCEEDED, job_id=job.id, after=after, last=after + _PART)
        uuids += [row[0] for row in rows]
    return uuids


def delete_ended(tx: Transaction, cutoff: int, limit: int) -> int:
    """Delete about `limit` rows of the jobs that ended before `cutoff`, results first."""
    query = BulkJob.select(BulkJob.id).where(BulkJob.ended_at < cutoff).order_by(BulkJob.ended_at)
    deleted = 0
    while deleted < limit and (job := tx.first(tx.locking(query, skip_locked=True))):
        of_job, room = BulkResult.job == job.id, limit - deleted
        some = BulkResult.select(BulkResult.number).where(of_job).order_by(BulkResult.number)
        count = tx.change(
            BulkResult.delete().where(of_job, BulkResult.number.in_(some.limit(room)))
        )
        if count < room:
            tx.change(BulkJob.delete().where(BulkJob.id == job.id))
            count += limit // 20 + 1  # A job takes three statements, however few its results.
        deleted += count
    return deleted

"""One action over many runs."""

import dataclasses
import uuid
from collections.abc import Iterator
from typing import Any

from flask import Response

from foliot.access.permissions import OPERATE, VIEW, apps_in_reach
from foliot.api.base.context import caller, reply, services
from foliot.api.base.large_pages import Placed, large_page
from foliot.api.base.paging import Page, page_of
from foliot.api.base.routes import APP, Routes
from foliot.api.runs import bulk_choice, bulk_keys
from foliot.api.runs import bulk_schemas as schemas
from foliot.common import jsontext
from foliot.common.clock import format_optional_time, format_time
from foliot.common.jsontext import Json
from foliot.engine import topics
from foliot.errors import Conflict, NotFound
from foliot.store.db.transaction import Transaction
from foliot.store.models.bulk_jobs import BulkJob, BulkResult
from foliot.store.runs import bulk_jobs
from foliot.store.search.run_search import ids_of

routes = Routes("bulk-jobs", __name__)

JOBS = f"{APP}/bulk-jobs"
JOB = f"{JOBS}/<jobId>"
_NOT_REACHED: dict[str, Json] = {
    "status": "not_reached",
    "willRun": [],
    "plan": [],
    "warnings": [],
    "error": None,
    "message": None,
    "at": None,
}


@routes.declare(
    "POST",
    JOBS,
    OPERATE,
    {202: schemas.BulkJob, 200: schemas.BulkJob},
    body=schemas.NewBulkJob,
    errors=(409,),
)
def start_bulk_job(app_id: str, body: dict[str, Any]) -> Response:
    """Fix a set of runs, and apply one action to each in the background."""
    store, key = services().store, bulk_keys.of_request(body)
    # Before the runs are chosen: by now the filter may match too many, or the dry run be gone.
    if key and (earlier := store.read(lambda tx: bulk_keys.earlier_job(tx, app_id, key))):
        return reply(store.read(lambda tx: _view(tx, earlier)))
    chosen = bulk_choice.choose(app_id, body)
    chunks = bulk_jobs.chunked(chosen.run_uuids)
    request = {"caller": jsontext.dump(dataclasses.asdict(caller())), **chosen.request}
    columns = {name: body[name] for name in ("action", "reason", "per_second", "dry_run", "batch")}
    columns |= {"uuid": str(uuid.uuid4()), "actor": caller().actor, "total": len(chosen.run_uuids)}
    columns |= {"from_job": body.get("from_job"), **(key._asdict() if key else {})}

    def add(tx: Transaction) -> tuple[dict[str, Json], int]:
        if key:
            tx.lock(f"bulk job {app_id} {key.idempotency_digest}")
            if earlier := bulk_keys.earlier_job(tx, app_id, key):
                return _view(tx, earlier), 200
        tx.announce(topics.BULK_JOBS)
        return _view(tx, bulk_jobs.add(tx, chunks, request, app=app_id, **columns)), 202

    return reply(*store.write(add))


@routes.declare(
    "GET", JOBS, VIEW, {200: page_of(schemas.BulkJobSummary)}, query=schemas.BulkJobsQuery
)
def list_bulk_jobs(app_id: str, query: dict[str, Any]) -> Response:
    """List an app's bulk jobs, newest first."""
    return _list(app_id, query)


@routes.declare(
    "GET",
    "/runs/bulk-jobs",
    VIEW,
    {200: page_of(schemas.BulkJobSummary)},
    query=schemas.BulkJobsQuery,
)
def list_all_bulk_jobs(query: dict[str, Any]) -> Response:
    """List the bulk jobs of every app in reach, newest first."""
    return _list(apps_in_reach(caller()), query)


@routes.declare("GET", JOB, VIEW, {200: schemas.BulkJob})
def get_bulk_job(app_id: str, job_id: str) -> Response:
    """Read a bulk job and its progress."""
    return reply(services().store.read(lambda tx: _view(tx, _find(tx, app_id, job_id))))


@routes.declare(
    "GET",
    f"{JOB}/results",
    VIEW,
    {200: page_of(schemas.BulkResult)},
    query=schemas.BulkResultsQuery,
)
def list_bulk_results(app_id: str, job_id: str, query: dict[str, Any]) -> Response:
    """List what became of each run that a job has reached, in the job's order."""
    page = Page.asked_for(query)

    def read(tx: Transaction) -> Iterator[Placed]:
        job = _find(tx, app_id, job_id)
        for number, view in _results(tx, job, query, page.position or 0):
            yield number, view | {"key": bulk_jobs.key_of_run(tx, app_id, view["runId"])}

    return large_page(page, read)


@routes.declare(
    "POST",
    f"{JOB}/cancel",
    OPERATE,
    {200: schemas.BulkJob},
    body=schemas.BulkJobCancellation,
    errors=(409,),
)
def cancel_bulk_job(app_id: str, job_id: str, body: dict[str, Any]) -> Response:
    """Stop a job before its next run. What it has done stands."""
    actor = caller().actor

    def cancel(tx: Transaction) -> dict[str, Json]:
        job = _find(tx, app_id, job_id, lock=True)
        if job.status != "running":
            raise Conflict(
                f"Cannot cancel the job: it is {job.status}, and must be running.",
                code="not_allowed",
            )
        bulk_jobs.end(tx, job, "cancelled", body["reason"], actor)
        return _view(tx, job)

    return reply(services().store.write(cancel))


def _list(apps: Any, query: dict[str, Any]) -> Response:
    page = Page.asked_for(query)
    status, dry_run, batch = map(query.get, ("status", "dry_run", "batch"))

    def read(tx: Transaction) -> Iterator[Placed]:
        jobs = bulk_jobs.page(
            tx, ids_of(tx, apps), status, dry_run, batch, before=page.position, limit=page.fetch
        )
        return ((job.id, _summary(job)) for job in jobs)

    return large_page(page, read)


def _results(tx: Transaction, job: BulkJob, query: dict[str, Any], after: int) -> Iterator[Placed]:
    status, error, run_id = map(query.get, ("status", "error", "run_id"))
    if status != "not_reached":
        found = bulk_jobs.results(
            tx, job, status=status, error_code=error, run_uuid=run_id, after=after
        )
        yield from ((result.number, _result(result)) for result in found)
    elif error is None:
        for number, each in bulk_jobs.not_reached(tx, job, after):
            if run_id in (None, each):
                yield number, _NOT_REACHED | {"runId": each}


def _find(tx: Transaction, app_id: str, job_id: str, *, lock: bool = False) -> BulkJob:
    job = bulk_jobs.find(tx, app_id, job_id, lock=lock)
    if job is None:
        raise NotFound("This app has no bulk job with that id.", code="bulk_job_not_found")
    return job


def _view(tx: Transaction, job: BulkJob) -> dict[str, Json]:
    return {**_summary(job), **jsontext.load(bulk_jobs.request_of(tx, job).as_sent)}


def _summary(job: BulkJob) -> dict[str, Json]:
    cancelled = {"actor": job.stopped_by, "reason": job.stop_reason}
    return {
        "id": job.uuid,
        "appId": job.app_id,
        "action": job.action,
        "status": job.status,
        "total": job.total,
        "done": job.done,
        "succeeded": job.done - job.failed,
        "failed": job.failed,
        "reason": job.stop_reason if job.status == "failed" else job.reason,
        "actor": job.actor,
        "dryRun": job.dry_run,
        "fromJob": job.from_job,
        "batch": job.batch,
        "perSecond": job.per_second,
        "cancelled": cancelled if job.status == "cancelled" else None,
        "createdAt": format_time(job.created_at),
        "endedAt": format_optional_time(job.ended_at),
    }


def _result(result: BulkResult) -> dict[str, Json]:
    # A job of an earlier release has neither.
    plan, warnings = (jsontext.load(kept or "[]") for kept in (result.plan, result.warnings))
    return {
        "runId": result.run_uuid,
        "status": "failed" if result.error_code else "succeeded",
        "willRun": jsontext.load(result.will_run),
        "plan": [{"step": step, "action": action, "items": n} for step, action, n in plan],
        "warnings": [{"code": code, "message": why, "step": step} for code, why, step in warnings],
        "error": result.error_code,
        "message": result.error_message,
        "at": format_time(result.at),
    }

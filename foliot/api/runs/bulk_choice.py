"""Which runs a new bulk job gets: those listed, those that match, or those of a dry run."""

import dataclasses
from typing import Any, NamedTuple

from foliot.api.base.context import services
from foliot.api.runs.bulk_schemas import MAX_RUNS, BulkFilter
from foliot.api.runs.run_schemas import run_filter
from foliot.common import jsontext
from foliot.errors import Conflict, Invalid
from foliot.store.db.transaction import Transaction
from foliot.store.runs import bulk_jobs
from foliot.store.search import run_search


class Chosen(NamedTuple):
    run_uuids: list[str]
    request: dict[str, str | None]
    """Columns of its `BulkRequest`."""


def choose(app_id: str, body: dict[str, Any]) -> Chosen:
    store = services().store
    if "from_job" in body:
        return store.read(lambda tx: _as_previewed(tx, app_id, body))
    as_sent = jsontext.dump(body["as_sent"])
    # The body may pass the usual limit for the sake of runIds alone.
    longest = services().settings.max_body_bytes
    if len(as_sent.encode()) > longest:
        raise Invalid.field("args", f"may take at most {longest} bytes, together with filter")
    run_uuids = body.get("run_ids") or store.read(lambda tx: _matching(tx, app_id, body["filter"]))
    return Chosen(run_uuids, {"arguments": jsontext.dump(body["args"]), "as_sent": as_sent})


def _matching(tx: Transaction, app_id: str, filters: dict[str, Any]) -> list[str]:
    found = run_search.oldest_first(tx, app_id, run_filter(filters), MAX_RUNS)
    if len(found) > MAX_RUNS:
        raise Invalid.field(
            "filter",
            f"matches more than {MAX_RUNS:,} runs, which is the limit for a job. "
            "Narrow it, for example with createdAfter and createdBefore.",
            code="too_many_runs",
        )
    return [run.uuid for run in found]


def _as_previewed(tx: Transaction, app_id: str, body: dict[str, Any]) -> Chosen:
    preview = bulk_jobs.find(tx, app_id, body["from_job"])
    if preview is None or not preview.dry_run:
        raise Invalid.field("fromJob", "must be the id of one of this app's dry runs")
    if preview.status != "completed":
        raise Conflict(
            f"Cannot make a job from the dry run: it is {preview.status}, and must be completed.",
            code="not_allowed",
        )
    if body["action"] != preview.action:
        raise Invalid.field("action", f"must be that of the dry run, {preview.action}")
    request = bulk_jobs.request_of(tx, preview)
    if not (body["args"] is None or jsontext.same(body["args"], jsontext.load(request.arguments))):
        raise Invalid.field("args", "differ from the dry run's. Leave them out, or preview again")
    must_match = None
    if filters := jsontext.load(request.as_sent)["filter"]:
        must_match = jsontext.dump(dataclasses.asdict(run_filter(BulkFilter().load(filters))))
    return Chosen(
        bulk_jobs.succeeded(tx, preview),
        {"arguments": request.arguments, "as_sent": request.as_sent, "must_match": must_match},
    )

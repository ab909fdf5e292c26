"""A bulk job's idempotency key: a repeat gets the job again, and another request is refused."""

import json
from typing import Any, NamedTuple

from foliot.errors import Conflict
from foliot.store.db.text import digest
from foliot.store.db.transaction import Transaction
from foliot.store.models.bulk_jobs import BulkJob
from foliot.store.runs import bulk_jobs

_DECISIVE = ("action", "filter", "run_ids", "from_job", "dry_run")


class Key(NamedTuple):
    idempotency_digest: str
    request_digest: str


def of_request(body: dict[str, Any]) -> Key | None:
    if body["idempotency_key"] is None:
        return None
    asked = {name: body.get(name) for name in _DECISIVE}
    # With fromJob they can only be the dry run's, whether or not they are repeated.
    asked["args"] = None if "from_job" in body else body["args"]
    return Key(digest(body["idempotency_key"]), digest(json.dumps(asked, sort_keys=True)))


def earlier_job(tx: Transaction, app_id: str, key: Key) -> BulkJob | None:
    job = bulk_jobs.with_key(tx, app_id, key.idempotency_digest)
    if job is not None and job.request_digest != key.request_digest:
        raise Conflict(
            f"The job {job.uuid} has this idempotencyKey, and differs in its action, args, runs "
            "or dryRun. No job was made. For another job, give another key.",
            code="idempotency_key_in_use",
        )
    return job

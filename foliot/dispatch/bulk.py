"""Works through bulk jobs, a short turn at a time."""

import logging
import math
import time
from functools import partial

from foliot import jsontext
from foliot.access.callers import Caller, Callers
from foliot.access.permissions import lapsed
from foliot.clock import MINUTE, SECOND
from foliot.dispatch.bad_rows import MOST_CONTAINED
from foliot.dispatch.duty import CONTENDED_SECONDS, Duty, seconds_until
from foliot.engine.control import Control
from foliot.engine.core import Engine
from foliot.engine.repairs import Intervention
from foliot.errors import RequestError, Unavailable
from foliot.jsontext import Json
from foliot.store import bulk_jobs
from foliot.store.bulk_jobs import Outcome
from foliot.store.database import Store
from foliot.store.models.bulk_jobs import BulkJob
from foliot.store.transaction import Transaction

log = logging.getLogger(__name__)

NEW_JOB = "bulk_jobs"

_TURN_SECONDS = 0.01
_CATCH_UP = SECOND // 10
"""How much lost time a paced job makes up, so that no burst follows a stop."""

_BROKE = Outcome((), "internal_error", "Foliot failed on this run. Its log says why.")


class BulkJobs(Duty):
    topics = (NEW_JOB,)

    def __init__(self, store: Store, engine: Engine, callers: Callers) -> None:
        super().__init__(store)
        self._engine = engine
        self._callers = callers
        self._last_app = ""

    def tick(self) -> float:
        heads, now = self.store.read(lambda tx: (bulk_jobs.heads(tx), tx.now))
        due = [head for head in heads if head.due_at <= now]
        if not due:
            return seconds_until(min((math.ceil(head.due_at) for head in heads), default=None), now)
        # Apps take turns in the order of their ids, however many jobs each has.
        head = min(due, key=lambda head: (head.app_id <= self._last_app, head.app_id))
        self._last_app = head.app_id
        try:
            return self.store.write(partial(self._take_turn, head.job_id))
        except Unavailable:
            raise
        except Exception:
            log.exception("bulk job row %d could not take its turn", head.job_id)
            # Otherwise it would hold up the other jobs of its app.
            self.store.write(lambda tx: bulk_jobs.postpone(tx, head.job_id, tx.now + MINUTE))
            return CONTENDED_SECONDS

    def _take_turn(self, job_id: int, tx: Transaction) -> float:
        """Returns how long it took. Resting as long leaves half of the writer's time to others."""
        began = time.monotonic()
        job = bulk_jobs.take(tx, job_id)
        if job is None:
            return CONTENDED_SECONDS
        request = bulk_jobs.request_of(tx, job)
        caller = Caller(**jsontext.load(request.caller))
        arguments = jsontext.load(request.arguments)
        control = Control(self._engine, tx, Intervention(job.actor, job.reason, job.uuid))
        # A pace protects the app's handler, which a dry run never reaches.
        spacing = SECOND / job.per_second if job.per_second and not job.dry_run else 0
        job.due_at = max(job.due_at, tx.now - _CATCH_UP) if spacing and job.done else tx.now
        lapse, outcomes = None, {}
        for run_uuid in bulk_jobs.next_runs(tx, job, MOST_CONTAINED):
            if lapse := lapsed(tx, self._callers, caller, job.app_id):
                break
            outcomes[run_uuid] = _act(control, job, run_uuid, arguments)
            job.due_at += spacing
            if job.due_at > tx.now or time.monotonic() - began > _TURN_SECONDS:
                break
        for run_uuid, outcome in outcomes.items():
            bulk_jobs.add_result(tx, job, run_uuid, outcome)
        if lapse or job.done == job.total:
            bulk_jobs.end(tx, job, "failed" if lapse else "completed", lapse)
        else:
            bulk_jobs.save(tx, job)
        return time.monotonic() - began


def _act(control: Control, job: BulkJob, run_uuid: str, arguments: dict[str, Json]) -> Outcome:
    tx = control.tx
    try:
        with tx.savepoint(keep=not job.dry_run):
            record = control.engine.lock(tx, job.app_id, run_uuid)
            will_run = getattr(control, job.action)(record, **arguments)
            tx.flush()  # A fault in the run's history is the run's too.
    except RequestError as refusal:
        return Outcome((), refusal.code, refusal.message)
    except Exception as error:
        if tx.is_passing(error):
            raise
        report = partial(log.error, exc_info=error, extra={"app": job.app_id, "run_id": run_uuid})
        tx.on_commit(partial(report, "bulk job %s failed on run %r", job.uuid, run_uuid))
        return _BROKE
    return Outcome(will_run)

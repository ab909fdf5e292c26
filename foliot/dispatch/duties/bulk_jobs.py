"""Works through bulk jobs, a short turn at a time."""

import logging
import math
import time
from functools import partial

from foliot.access.callers import Caller, Callers
from foliot.access.permissions import lapsed
from foliot.common import jsontext
from foliot.common.clock import MINUTE, SECOND
from foliot.common.jsontext import Json
from foliot.dispatch.bad_rows import MOST_CONTAINED
from foliot.dispatch.duty import CONTENDED_SECONDS, Duty, seconds_until
from foliot.engine import topics
from foliot.engine.control import Control
from foliot.engine.core import Engine
from foliot.engine.params_checks import Unchecked
from foliot.engine.repairs.intervention import Intervention
from foliot.engine.repairs.preview import Repaired
from foliot.errors import RequestError, Unavailable
from foliot.fairness.owners import Owner
from foliot.fairness.rota import Rota
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.models.bulk_jobs import BulkJob
from foliot.store.runs import bulk_jobs
from foliot.store.runs.bulk_jobs import Head, Outcome
from foliot.store.search import run_search
from foliot.store.search.run_search import RunFilter

log = logging.getLogger(__name__)

_MOST_WARNINGS = 20
_TURN_SECONDS = 0.01
_CATCH_UP = SECOND // 10
"""How much lost time a paced job makes up, so that no burst follows a stop."""

_BROKE = Outcome((), "internal_error", "Foliot failed on this run. Its log says why.")
_CHANGED = Outcome(
    (), "no_longer_matches", "The run no longer matches the dry run's filter, and was left alone."
)


class BulkJobs(Duty):
    topics = (topics.BULK_JOBS,)

    def __init__(self, store: Store, engine: Engine, callers: Callers) -> None:
        super().__init__(store)
        self._engine = engine
        self._callers = callers
        self._rota = Rota()

    def tick(self) -> float:
        heads, now = self.store.read(self._heads)
        due = {owner: [owner] for owner, head in heads.items() if head.due_at <= now}
        if not due:
            next_at = min((math.ceil(head.due_at) for head in heads.values()), default=None)
            return seconds_until(next_at, now)
        owner = next(self._rota.in_turn(due))
        self._rota.note_served(owner)
        head = heads[owner]
        try:
            seconds, check = self.store.write(partial(self._take_turn, head.job_id))
            if check:
                self._engine.checks.do(check)
            return seconds
        except Unavailable:
            raise
        except Exception:
            log.exception("bulk job row %d could not take its turn", head.job_id)
            # Otherwise it would hold up the other jobs of its app.
            self.store.write(lambda tx: bulk_jobs.postpone(tx, head.job_id, tx.now + MINUTE))
            return CONTENDED_SECONDS

    def _heads(self, tx: Transaction) -> tuple[dict[Owner, Head], int]:
        """Apps take turns, however many jobs each has."""
        heads = bulk_jobs.heads(tx)
        return {self._engine.owners.of(tx, head.app_id): head for head in heads}, tx.now

    def _take_turn(self, job_id: int, tx: Transaction) -> tuple[float, Unchecked | None]:
        """Returns how long it took, and the check that its next run needs first.

        The duty then rests for as long, which leaves half of the writer's time to others.
        """
        began = time.monotonic()
        job = bulk_jobs.take(tx, job_id)
        if job is None:
            return CONTENDED_SECONDS, None
        request = bulk_jobs.request_of(tx, job)
        asker = jsontext.load(request.caller)
        delivery = asker.get("delivery")  # The job of a follow-up has no credential to lapse.
        caller = None if delivery else Caller(**asker)
        arguments = jsontext.load(request.arguments)
        wanted = RunFilter(**jsontext.load(request.must_match)) if request.must_match else None
        control = Control(self._engine, tx, Intervention(job.actor, job.reason, job.uuid, delivery))
        # A pace protects the app's handler, which a dry run never reaches.
        spacing = SECOND / job.per_second if job.per_second and not job.dry_run else 0
        job.due_at = max(job.due_at, tx.now - _CATCH_UP) if spacing and job.done else tx.now
        lapse, check, outcomes = None, None, {}
        for run_uuid in bulk_jobs.next_runs(tx, job, MOST_CONTAINED):
            if caller and (lapse := lapsed(tx, self._callers, caller, job.app_id)):
                break
            try:
                outcomes[run_uuid] = _act(control, job, run_uuid, arguments, wanted)
            except Unchecked as needed:
                check = needed
                break
            job.due_at += spacing
            if job.due_at > tx.now or time.monotonic() - began > _TURN_SECONDS:
                break
        for run_uuid, outcome in outcomes.items():
            bulk_jobs.add_result(tx, job, run_uuid, outcome)
        if lapse or job.done == job.total:
            bulk_jobs.end(tx, job, "failed" if lapse else "completed", lapse)
        else:
            bulk_jobs.save(tx, job)
        return time.monotonic() - began, check


def _act(
    control: Control,
    job: BulkJob,
    run_uuid: str,
    arguments: dict[str, Json],
    wanted: RunFilter | None,
) -> Outcome:
    tx = control.tx
    try:
        with tx.savepoint(keep=not job.dry_run):
            record = control.engine.lock(tx, job.app_id, run_uuid)
            if wanted and not run_search.still_matches(tx, job.app_id, wanted, record.id):
                return _CHANGED
            repaired: Repaired = getattr(control, job.action)(record, **arguments)
            tx.flush()  # A fault in the run's history is the run's too.
    except RequestError as refusal:
        return Outcome((), refusal.code, refusal.message)
    except Exception as error:
        if isinstance(error, Unchecked) or tx.is_passing(error):
            raise
        report = partial(log.error, exc_info=error, extra={"app": job.app_id, "run_id": run_uuid})
        tx.on_commit(partial(report, "bulk job %s failed on run %r", job.uuid, run_uuid))
        return _BROKE
    # A job may keep 100,000 of these, so the reasons and the skipped steps are left out.
    plan = [(each.step, each.action, each.items) for each in repaired.plan if each.action != "skip"]
    return Outcome(repaired.will_run, plan=plan, warnings=repaired.warnings[:_MOST_WARNINGS])

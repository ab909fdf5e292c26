"""Deletes what has been kept for long enough, a small batch at a time."""

from collections.abc import Callable
from functools import partial

from foliot.clock import DAY
from foliot.dispatch.bad_rows import MOST_CONTAINED, SetAside
from foliot.dispatch.duty import Duty
from foliot.engine.core import Engine
from foliot.errors import NotFound
from foliot.settings import Settings
from foliot.store import bulk_jobs, dedup, deliveries, old_runs, runs
from foliot.store.database import Store
from foliot.store.records import RunRecord
from foliot.store.transaction import Transaction

IDLE_SECONDS = 60
_STEADY_SECONDS = 1
"""While things are expiring, so that a busy server deletes as evenly as it stored."""

# A batch is more than a saturated server stores while the batch waits for the writer.
_RUNS = 200
_DELIVERIES = 500
_SMALL_ROWS = 1000
_EVENTS = 5000
"""Long runs and large families go in smaller batches. A history's length stands for its rows."""

Batch = Callable[[Transaction], float]
"""Deletes some, and returns their share of a full batch."""


class Retention(Duty):
    def __init__(self, store: Store, engine: Engine, settings: Settings) -> None:
        super().__init__(store)
        self._engine = engine
        self._run_age = settings.retention_days * DAY
        self._delivery_age = settings.delivery_retention_days * DAY
        self._set_aside = SetAside()
        self._batches: dict[str, Batch] = {"duplicate records": self._dedup_windows}
        if self._delivery_age:
            self._batches["deliveries"] = self._deliveries
        if self._run_age:
            for status in ("completed", "cancelled"):
                self._batches[f"{status} runs"] = partial(self._runs, status)
            self._batches["bulk jobs"] = self._bulk_jobs

    def tick(self) -> float:
        fullest = self.store.write(self._delete_some)
        return 0 if fullest >= 1 else _STEADY_SECONDS if fullest else IDLE_SECONDS

    def _delete_some(self, tx: Transaction) -> float:
        set_aside, fullest = self._set_aside.current(tx), 0.0
        for name, batch in self._batches.items():
            if name not in set_aside:
                with self._set_aside.on_failure(tx, name, f"old {name}"):
                    fullest = max(fullest, batch(tx))
        return fullest

    def _runs(self, status: str, tx: Transaction) -> float:
        cutoff = tx.now - self._run_age
        set_aside = self._set_aside.current(tx)
        found = old_runs.ended_before(tx, status, cutoff, _RUNS + len(set_aside))
        candidates = [run for run in found if run.uuid not in set_aside][:_RUNS]
        expired, events = [], 0
        for app_id, run_uuid, has_descendants in candidates:
            try:
                run = self._engine.lock(tx, app_id, run_uuid)
            except NotFound:
                continue
            # Another process may have reopened it, or a descendant, before the lock was ours.
            if run.status != status or run.ended_at is None or run.ended_at >= cutoff:
                continue
            descendants = old_runs.lock_descendants(tx, run.id) if has_descendants else []
            if all(other.status != "running" for other in descendants):
                expired.append(run)
                events += run.last_event + sum(other.last_event for other in descendants)
            if events >= _EVENTS:
                break
        if expired:
            self._delete_runs(tx, expired)
        return max(len(candidates) / _RUNS, events / _EVENTS)

    def _delete_runs(self, tx: Transaction, expired: list[RunRecord]) -> None:
        try:
            with tx.savepoint():
                runs.delete(tx, [run.id for run in expired])
        except Exception as error:
            if tx.is_passing(error):
                raise
            for run in expired[:MOST_CONTAINED]:
                with self._set_aside.on_failure(tx, run.uuid, f"old run {run.uuid}"):
                    runs.delete(tx, [run.id])

    def _dedup_windows(self, tx: Transaction) -> float:
        return dedup.delete_ended(tx, _SMALL_ROWS) / _SMALL_ROWS

    def _deliveries(self, tx: Transaction) -> float:
        cutoff = tx.now - self._delivery_age
        return deliveries.delete_older_than(tx, cutoff, _DELIVERIES) / _DELIVERIES

    def _bulk_jobs(self, tx: Transaction) -> float:
        return bulk_jobs.delete_ended(tx, tx.now - self._run_age, _SMALL_ROWS) / _SMALL_ROWS

"""Deletes what has been purged, or kept for long enough, a short turn at a time."""

from collections.abc import Callable
from functools import partial

from foliot.common.clock import DAY, SECOND
from foliot.dispatch.bad_rows import SetAside
from foliot.dispatch.duty import Duty
from foliot.engine import topics
from foliot.engine.core import Engine
from foliot.errors import NotFound
from foliot.settings import Settings
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.flow import key_turns, limits
from foliot.store.runs import bulk_jobs, family, old_runs, purging
from foliot.store.triggers import dedup, deliveries, erasures, kept

IDLE_SECONDS = 20
_STEADY_SECONDS = 1
"""While things are expiring, so that a busy server deletes as evenly as it stored."""

_RUNS = 40
_DELIVERIES = 16
_SMALL_ROWS = 1000

Batch = Callable[[Transaction], float]
"""Deletes some, and returns their share of a full batch."""


class Retention(Duty):
    topics = (topics.PURGES,)

    def __init__(self, store: Store, engine: Engine, settings: Settings) -> None:
        super().__init__(store)
        self._engine = engine
        self._run_age = settings.retention_days * DAY
        self._delivery_age = settings.delivery_retention_days * DAY
        self._set_aside = SetAside()
        self._erase_at: int | None = None
        self._last_erased = ""
        self._last_turn = 0
        self._batches: dict[str, Batch] = {
            "duplicate records": self._dedup_windows,
            "kept follow-ups": self._kept_follow_ups,
        }
        if self._delivery_age:
            self._batches["deliveries"] = self._deliveries
        if self._run_age:
            for status in ("completed", "cancelled"):
                self._batches[f"{status} runs"] = partial(self._hide_runs, status)
            self._batches["bulk jobs"] = self._bulk_jobs
        self._batches["idle limits"] = self._idle_limits
        self._batches["hidden runs"] = self._delete_hidden_runs
        self._batches["deliveries of purged runs"] = self._erase_deliveries

    def tick(self) -> float:
        fullest, now = self.store.write(lambda tx: (self._delete_some(tx), tx.now))
        if not self._erase_in_time(now):
            return 0 if fullest >= 1 else _STEADY_SECONDS
        return 0 if fullest >= 1 else _STEADY_SECONDS if fullest else IDLE_SECONDS

    def _erase_in_time(self, now: int) -> bool:
        """Now and then, wipe deleted rows from the database's files. False if that is overdue.

        It does so even if this process deleted nothing: another may have, and then died.
        """
        if self._erase_at is not None and abs(now - self._erase_at) < IDLE_SECONDS * SECOND:
            return True
        if self._erase_at is None or self.store.erase_deleted():
            self._erase_at = now
        return self._erase_at == now

    def _delete_some(self, tx: Transaction) -> float:
        set_aside, fullest = self._set_aside.current(tx), 0.0
        for name, batch in self._batches.items():
            if name not in set_aside:
                tx.begin_turn()  # Each has its own, or a backlog of one would stop the others.
                with self._set_aside.on_failure(tx, name, f"old {name}"):
                    fullest = max(fullest, batch(tx))
        return fullest

    def _hide_runs(self, status: str, tx: Transaction) -> float:
        if len(purging.hidden(tx, 2 * _RUNS)) == 2 * _RUNS:
            return 0  # Deleting has to catch up first.
        cutoff = tx.now - self._run_age
        candidates = old_runs.ended_before(tx, status, cutoff, _RUNS)
        for app_id, run_uuid, has_descendants in candidates:
            try:
                run = self._engine.lock(tx, app_id, run_uuid)
            except NotFound:
                continue
            # Another process may have reopened it, or a descendant, before the lock was ours.
            if run.status != status or run.ended_at is None or run.ended_at >= cutoff:
                continue
            if not (has_descendants and family.has_running_descendant(tx, run.id)):
                purging.hide(tx, run.id)
            if tx.is_turn_over:
                return 1
        return len(candidates) / _RUNS

    def _delete_hidden_runs(self, tx: Transaction) -> float:
        if not tx.try_lock("hidden runs"):
            return 0
        set_aside = self._set_aside.current(tx)
        found = purging.hidden(tx, _RUNS + len(set_aside))
        hidden = [(run_id, uuid) for run_id, uuid in found if uuid not in set_aside][:_RUNS]
        for run_id, uuid in hidden:
            with self._set_aside.on_failure(tx, uuid, f"old run {uuid}"):
                purging.delete_hidden(tx, run_id)
            if tx.is_turn_over:
                return 1
        return len(hidden) / _RUNS

    def _erase_deliveries(self, tx: Transaction) -> float:
        """Runs take turns, so that one with thousands of copies holds up no other."""
        if not tx.try_lock("erasures"):
            return 0
        set_aside, passed_over = self._set_aside.current(tx), set()
        while (uuid := erasures.next_run(tx, self._last_erased)) and uuid not in passed_over:
            self._last_erased, name = uuid, f"deliveries of run {uuid}"
            passed_over.add(uuid)
            if name not in set_aside:
                with self._set_aside.on_failure(tx, name, f"the {name}"):
                    erasures.carry_on(tx, uuid)
            if tx.is_turn_over:
                return 1
        return 0

    def _dedup_windows(self, tx: Transaction) -> float:
        return dedup.delete_ended(tx, _SMALL_ROWS) / _SMALL_ROWS

    def _kept_follow_ups(self, tx: Transaction) -> float:
        return kept.delete_ended(tx, _DELIVERIES) / _DELIVERIES

    def _idle_limits(self, tx: Transaction) -> float:
        turns, self._last_turn = key_turns.delete_unused(tx, self._last_turn, _SMALL_ROWS)
        return max(turns, limits.delete_idle(tx, _SMALL_ROWS)) / _SMALL_ROWS

    def _deliveries(self, tx: Transaction) -> float:
        """A few at a time, since each may hold a large body."""
        cutoff = tx.now - self._delivery_age
        while (count := deliveries.delete_older_than(tx, cutoff, _DELIVERIES)) == _DELIVERIES:
            if tx.is_turn_over:
                break
        return count / _DELIVERIES

    def _bulk_jobs(self, tx: Transaction) -> float:
        return bulk_jobs.delete_ended(tx, tx.now - self._run_age, _SMALL_ROWS) / _SMALL_ROWS

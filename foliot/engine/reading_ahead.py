"""Having the runs of a whole group of writes at hand before the first is edited.

A run is kept in memory while this process pushes one of its tasks. When the answer comes, the
copy is used if the run's revision is still the same. Other runs are read together.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec import Struct

from foliot.engine.catalog import Catalog
from foliot.engine.run.run import SMALL_WORKFLOW
from foliot.store.db.transaction import Transaction
from foliot.store.runs import runs, steps
from foliot.store.runs.records import RunRecord, StepRecord


class Kept(Struct, frozen=True):
    token: str
    """Of the push that it is kept for."""
    record: RunRecord
    steps: list[StepRecord]


class ReadingAhead:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._kept: dict[int, Kept] = {}

    def keep(self, kept: Kept) -> None:
        self._kept[kept.record.id] = kept

    def forget(self, run_id: int, token: str) -> None:
        if (kept := self._kept.get(run_id)) and kept.token == token:
            del self._kept[run_id]

    @contextmanager
    def for_answers(self, tx: Transaction, run_ids: Sequence[int]) -> Iterator[None]:
        """Locks the runs, in this order."""
        in_order, others = list(dict.fromkeys(run_ids)), []
        if len(in_order) == 1 and in_order[0] not in self._kept:
            in_order = []  # Its own edit reads it in one trip.
        for run_id, row in zip(in_order, runs.lock_revisions(tx, in_order), strict=True):
            # Taken out, since editing changes it, and the transaction may yet be rolled back.
            kept = self._kept.pop(run_id, None)
            if kept and row == (kept.record.uuid, kept.record.revision):
                tx.read_ahead[run_id] = {"record": kept.record, "steps": kept.steps}
            else:
                others.append(run_id)
        with self.unless_locked(tx, others):
            yield

    @contextmanager
    def unless_locked(self, tx: Transaction, run_ids: Sequence[int]) -> Iterator[None]:
        """Locks and reads those runs that no other process has."""
        if len(run_ids) > 1 and not tx.is_tracing_fault:
            records = runs.lock_each(tx, dict.fromkeys(run_ids))
            tx.read_ahead.update({record.id: {"record": record} for record in records})
            small = [record.id for record in records if self._is_small(tx, record)]
            for run_id, of_run in zip(small, steps.load_each(tx, small), strict=True):
                tx.read_ahead[run_id]["steps"] = of_run
        try:
            yield
        finally:
            tx.read_ahead.clear()

    def _is_small(self, tx: Transaction, record: RunRecord) -> bool:
        return len(self._catalog.version(tx, record.version_id).workflow.steps) <= SMALL_WORKFLOW

"""Between a `Run` in memory and its rows."""

from collections.abc import Collection

from foliot.engine import topics
from foliot.engine.run import Run, StepKey
from foliot.store import history, pauses, runs, signals, steps
from foliot.store.records import RunRecord, StepRecord
from foliot.store.transaction import Transaction
from foliot.workflows.model import Workflow


class StoredRun:
    """The `Source` of one run within one transaction, which also writes its changes back."""

    def __init__(self, tx: Transaction, record: RunRecord, workflow: Workflow) -> None:
        self._tx = tx
        self._record = record
        self._as_loaded = (record.status, record.ended_at, record.state_version)
        self._with_tasks: set[StepKey] = set()
        self.run = Run(record, workflow, tx.now, self)

    def steps(self) -> list[StepRecord]:
        return [self._loaded(step) for step in steps.load_all(self._tx, self._record.id)]

    def step(self, name: str, item: int) -> StepRecord | None:
        step = steps.load(self._tx, self._record.id, name, item)
        return self._loaded(step) if step else None

    def output(self, step: StepRecord) -> str:
        return steps.load_output(self._tx, self._record.id, step)

    def is_paused(self, name: str) -> bool:
        return pauses.is_paused(self._tx, self._record.app_id, self._record.workflow, name)

    def take_signal(self, names: Collection[str]) -> tuple[str, str] | None:
        return signals.take_oldest(self._tx, self._record.id, names) if self._record.id else None

    def drop_signals(self, names: Collection[str]) -> None:
        signals.drop_stored(self._tx, self._record.id, names)

    def _loaded(self, step: StepRecord) -> StepRecord:
        if step.task is not None:
            self._with_tasks.add((step.name, step.item))
        return step

    def save(self) -> bool:
        """False, with nothing stored, for a new run whose idempotency key is taken."""
        tx, run, record = self._tx, self.run, self._record
        if record.id == 0:
            if not runs.insert(tx, record):
                return False
        elif run.events:
            status, ended_at, state_version = self._as_loaded
            runs.update(
                tx,
                record,
                status_changed=(status, ended_at) != (record.status, record.ended_at),
                state_changed=state_version != record.state_version,
            )
            if record.status != "running":
                tx.announce(topics.run_ended(record.uuid))
        for step in run.removed_steps:
            steps.delete(tx, record.id, step)
        for key, step in run.changed_steps.items():
            steps.save(tx, record, step, had_task=key in self._with_tasks)
            if key in run.changed_outputs:
                steps.save_output(tx, record.id, step, run.changed_outputs[key])
            if step.task is not None:
                topics.announce_task(tx, record.app_id, step.task)
        for event in run.events:
            history.append(tx, record.id, event)
        return True

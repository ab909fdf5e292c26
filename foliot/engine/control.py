"""What people do to runs: repairs, signals, purges and pauses, one run or one step at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.engine import topics
from foliot.engine.catalog import no_such_workflow
from foliot.engine.core import NO_HANDLER, Engine
from foliot.engine.repairs import actions
from foliot.engine.repairs.actions import Intervention
from foliot.engine.run import transitions
from foliot.engine.run.run import Run
from foliot.errors import Conflict, Invalid, NotFound
from foliot.store.db.transaction import Transaction
from foliot.store.flow import pauses
from foliot.store.runs import family, purging, signals
from foliot.store.runs.records import RunRecord, StepRecord
from foliot.store.tenants import workflows
from foliot.store.triggers import erasures

MAX_STORED_SIGNALS = 1000


def carry_on_pausing(tx: Transaction, app_id: str, workflow: str, step: str) -> bool:
    """Have a pause or a resume reach some more of its step's tasks."""
    has_moved = pauses.carry_on(tx, app_id, workflow, step)
    for topic in (topics.PAUSES, topics.PUSHES, topics.PULLS) if has_moved else ():
        tx.announce(topic)
    return has_moved


@dataclass(frozen=True)
class Control:
    """Each action takes a run that is locked, and returns the steps that it makes run."""

    engine: Engine
    tx: Transaction
    by: Intervention

    def cancel(self, record: RunRecord) -> list[str]:
        return self._repair(record, lambda run: actions.cancel(run, self.by))

    def redrive(
        self, record: RunRecord, version: int | Literal["latest"] | None = None
    ) -> list[str]:
        """Raises `Unchecked` if the parameters must first be checked against that version."""
        target, checks = None, self.engine.checks
        if version is not None:
            number = None if version == "latest" else version
            try:
                target = self.engine.catalog.numbered(
                    self.tx, record.app_id, record.workflow, number
                )
            except NotFound as error:
                raise Invalid.field("version", error.message) from None
        return self._repair(record, lambda run: actions.redrive(run, self.by, target, checks))

    def rewind(self, record: RunRecord, step: str) -> list[str]:
        return self._repair(record, lambda run: actions.rewind(run, self.by, step))

    def skip(
        self, record: RunRecord, step: str, output: Json = None, index: int | None = None
    ) -> list[str]:
        return self._repair(record, lambda run: actions.skip(run, self.by, step, output, index))

    def edit_state(
        self, record: RunRecord, patch: dict[str, Json], state_version: int | None = None
    ) -> list[str]:
        return self._repair(
            record, lambda run: actions.edit_state(run, self.by, patch, state_version)
        )

    def signal(
        self, record: RunRecord, name: str, payload: Json = None, idempotency_key: str | None = None
    ) -> list[str]:
        with self.engine.editing(self.tx, record) as run:
            self.store_signal(run, name, jsontext.dump(payload), idempotency_key)
        return []

    def store_signal(
        self, run: Run, name: str, payload: str, idempotency_key: str | None = None
    ) -> None:
        """Whatever it refuses, it refuses before it changes anything."""
        tx, record = self.tx, run.record
        awaited = {name for spec in run.workflow.steps.values() for name in spec.signals}
        if name not in awaited:
            known = f"they wait for: {', '.join(sorted(awaited))}" if awaited else "none waits"
            problem = f"no step of this run waits for {quoted(name)}; {known}"
            raise Invalid.field("name", problem, code="unknown_signal")
        # Before the status is checked: the first copy may be what completed the run.
        if idempotency_key and signals.was_sent(tx, record.id, name, idempotency_key):
            return
        run.act("signal")
        taker = _first_waiting_for(run, name)
        if taker is None and signals.count_stored(tx, record.id) >= MAX_STORED_SIGNALS:
            raise Conflict(
                f"The run holds {MAX_STORED_SIGNALS} signals that no step has taken, "
                "which is the limit.",
                code="too_many_signals",
            )
        self.by.note(run, "signal_received", signal=name)
        signals.add(tx, record.id, record.last_event, name, payload, idempotency_key)
        if taker is not None:
            run.kind(taker).take_signal(run, taker)

    def purge(self, record: RunRecord, deliveries: bool = False) -> list[str]:
        transitions.after_run_action(record.status, "purge")
        if record.parent is not None:
            raise Conflict(
                f"Cannot purge a child run alone. Purge its parent, {record.parent.run_uuid}.",
                code="not_allowed",
            )
        if family.has_running_descendant(self.tx, record.id):
            raise Conflict(
                "Cannot purge the run: one of its descendants is running.", code="not_allowed"
            )
        purging.hide(self.tx, record.id)
        if deliveries:
            erasures.begin(self.tx, record.app_id, record.uuid)
        self.tx.announce(topics.PURGES)
        return []

    def _repair(self, record: RunRecord, repair: Callable[[Run], list[str]]) -> list[str]:
        # Nothing is leased here, so that a dry run and the real one leave the same run.
        with self.engine.editing(self.tx, record, push=False) as run:
            will_run = repair(run)
            needs_handler = any(run.workflow.steps[name].dispatch == "push" for name in will_run)
            if needs_handler and self.engine.lacks_handler(self.tx, run):
                raise Conflict(
                    f"The run could not go on: {NO_HANDLER}. Set one first.", code="no_handler"
                )
        self.engine.settled(self.tx, run, push=False)
        return will_run

    def pause(self, app_id: str, workflow: str, step: str) -> None:
        self._require_task_step(app_id, workflow, step)
        pauses.pause(self.tx, app_id, workflow, step, self.by.actor, self.by.reason)
        carry_on_pausing(self.tx, app_id, workflow, step)

    def resume(self, app_id: str, workflow: str, step: str) -> None:
        self._require_task_step(app_id, workflow, step)
        pauses.resume(self.tx, app_id, workflow, step)
        carry_on_pausing(self.tx, app_id, workflow, step)

    def _require_task_step(self, app_id: str, workflow: str, step: str) -> None:
        """Any version counts, since runs of an old one may still be going."""
        version_ids = workflows.version_ids(self.tx, app_id, workflow)
        if not version_ids:
            raise no_such_workflow(workflow)
        kind = None
        for version_id in version_ids:
            if spec := self.engine.catalog.version(self.tx, version_id).workflow.steps.get(step):
                kind = spec.kind
                if spec.dispatch:
                    return
        if kind is None:
            raise NotFound(f"The workflow has no step {quoted(step)}.", code="step_not_found")
        raise Invalid.field("step", f"'{step}' is a {kind} step, and only tasks can be paused")


def _first_waiting_for(run: Run, signal: str) -> StepRecord | None:
    """The step or item that has waited longest for a signal of this name."""
    specs = (spec for spec in run.workflow.steps.values() if signal in spec.signals)
    found = (run.kinds[spec.kind].waiting_for(run, spec.name, signal) for spec in specs)
    waiting = [each for each in found if each]
    return min(waiting, key=lambda each: each[0])[1] if waiting else None

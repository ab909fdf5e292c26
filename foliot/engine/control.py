"""What people do to runs: repairs, signals and purges, one run at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.engine import signals, topics
from foliot.engine.calls.function import Mistake
from foliot.engine.core import NO_HANDLER, Engine
from foliot.engine.repairs import actions, skipping
from foliot.engine.repairs.calls import NamedCall
from foliot.engine.repairs.intervention import Intervention
from foliot.engine.repairs.preview import Preview, Repaired
from foliot.engine.rules import undo
from foliot.engine.run import transitions
from foliot.engine.run.run import Run
from foliot.errors import Conflict, Invalid, NotFound
from foliot.store.db.transaction import Transaction
from foliot.store.runs import family, purging, runs
from foliot.store.runs.records import RunRecord
from foliot.store.triggers import erasures

_CHILDREN_AT_ONCE = 200
"""How many children with a failed undo one redrive reaches. The rest need another redrive."""


@dataclass(frozen=True)
class Control:
    """Each action takes a run that is locked, and returns what it causes."""

    engine: Engine
    tx: Transaction
    by: Intervention

    def cancel(self, record: RunRecord, undo: bool = True) -> Repaired:
        return self._repair(record, partial(actions.cancel, by=self.by, undo=undo), is_cancel=True)

    def redrive(
        self,
        record: RunRecord,
        version: int | Literal["latest"] | None = None,
        drop_signals: bool = False,
    ) -> Repaired:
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

        def redrive(run: Run) -> list[str]:
            transitions.after_run_action(record.status, "redrive")
            children = undo.children_not_undone(run) if record.undoing else []
            for child in children[:_CHILDREN_AT_ONCE]:
                locked = runs.lock(self.tx, child.id)
                assert locked is not None, "a family is purged as one"
                redrive_child(self.engine, self.tx, record, locked)
            return actions.redrive(run, self.by, target, checks)

        return self._repair(record, redrive, drop_signals=drop_signals)

    def rewind(
        self,
        record: RunRecord,
        step: str,
        index: int | None = None,
        call: NamedCall | None = None,
        drop_signals: bool = False,
    ) -> Repaired:
        rewind = partial(actions.rewind, by=self.by, name=step, index=index, call=call)
        return self._repair(record, rewind, drop_signals=drop_signals)

    def skip(
        self,
        record: RunRecord,
        step: str,
        output: Json = None,
        index: int | list[int] | Literal["failed"] | None = None,
        call: NamedCall | None = None,
    ) -> Repaired:
        return self._repair(
            record, lambda run: skipping.skip(run, self.by, step, output, index, call)
        )

    def edit_state(
        self, record: RunRecord, patch: dict[str, Json], state_version: int | None = None
    ) -> Repaired:
        return self._repair(
            record, lambda run: actions.edit_state(run, self.by, patch, state_version)
        )

    def signal(
        self,
        record: RunRecord,
        name: str,
        payload: Json = None,
        idempotency_key: str | None = None,
        wait_id: str | None = None,
    ) -> Repaired:
        text = jsontext.dump(payload)
        with self.engine.editing(self.tx, record) as run:
            signals.give(self.tx, run, self.by, name, text, idempotency_key, wait_id=wait_id)
        return Repaired()

    def purge(self, record: RunRecord, deliveries: bool = False) -> Repaired:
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
        return Repaired()

    def _repair(
        self,
        record: RunRecord,
        repair: Callable[[Run], list[str]],
        *,
        is_cancel: bool = False,
        drop_signals: bool = False,
    ) -> Repaired:
        # Nothing is leased here, so that a dry run and the real one leave the same run.
        with self.engine.editing(self.tx, record, push=False) as run:
            preview = Preview(self.tx, self.engine.catalog, run)
            if drop_signals and (stored := {each.name for each in run.source.stored_signals()}):
                run.source.drop_signals(stored)
                self.by.note(run, "signals_dropped", signals=sorted(stored))
            try:
                will_run = repair(run)
            except Mistake as mistake:
                message = f"The step could not go on: {mistake.failure.message.rstrip('.')}."
                raise Conflict(message, code="not_allowed") from None
            needs_handler = any(run.workflow.steps[name].dispatch == "push" for name in will_run)
            if needs_handler and not is_cancel and self.engine.lacks_handler(self.tx, run):
                raise Conflict(
                    f"The run could not go on: {NO_HANDLER}. Set one first.", code="no_handler"
                )
            repaired = preview.after(will_run, is_cancel=is_cancel)
        self.engine.settled(self.tx, run, push=False)
        return repaired


def redrive_child(engine: Engine, tx: Transaction, parent: RunRecord, child: RunRecord) -> None:
    by = Intervention(f"run:{parent.uuid}", "its parent was redriven")
    Control(engine, tx, by).redrive(child)

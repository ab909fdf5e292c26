"""What a repair is about to cause, and what a person should be warned of first."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from foliot.engine.catalog import Catalog
from foliot.engine.repairs.plan import Planned, plan
from foliot.engine.rules import trigger_rules
from foliot.engine.run.run import Run
from foliot.engine.run.transitions import OPEN_STEP
from foliot.store.db.transaction import Transaction
from foliot.store.runs import runs, steps
from foliot.store.runs.calls import Calls
from foliot.store.runs.records import StepRecord
from foliot.store.tenants import workflows

WarningCode = Literal[
    "compensation_ran",
    "may_compensate_again",
    "not_undone",
    "stored_signal",
    "replaces_outputs",
    "also_redrives",
    "child_keeps_version",
    "fails_parent",
]


class Caution(NamedTuple):
    code: WarningCode
    message: str
    step: str | None


@dataclass(frozen=True)
class Repaired:
    will_run: list[str] = field(default_factory=list)
    plan: list[Planned] = field(default_factory=list)
    warnings: list[Caution] = field(default_factory=list)


class Preview:
    """Made before the repair, so that it can tell what the repair changed."""

    def __init__(self, tx: Transaction, catalog: Catalog, run: Run) -> None:
        self._tx = tx
        self._catalog = catalog
        self._run = run
        self._version_id = run.record.version_id
        self._compensations = [step.name for step in run.work_steps() if _has_cleaned_up(run, step)]
        self._were_undone = {step.name for step in run.work_steps() if step.undone}
        self._undoable = [work.name for work in run.work_steps() if _awaits_undo(run, work)]
        self._not_skipped = {step.name for step in run.all_steps() if step.skip_cause != "by_hand"}

    def after(self, will_run: list[str], *, is_cancel: bool) -> Repaired:
        planned = plan(self._run, self._were_undone)
        ahead = [each.step for each in planned if each.action != "skip"]
        warnings = self._of_cancel() if is_cancel else self._of_repair(ahead)
        return Repaired(will_run, planned, list(warnings))

    def _of_repair(self, ahead: list[str]) -> Iterator[Caution]:
        run, resets = self._run, self._run.resets
        goes_on = bool(resets.steps) and not run.record.undoing
        for name in self._compensations if goes_on else ():
            message = (
                f"'{name}' has already run to clean up, and this repair does not reverse that."
            )
            yield Caution("compensation_ran", message, name)
            if name in ahead:
                message = f"'{name}' may run a second time, as a new task."
                yield Caution("may_compensate_again", message, name)
        yield from self._skipped_though_undone() if not run.record.undoing else ()
        for name in sorted(resets.not_undone & run.workflow.undo_of.keys()):
            message = (
                f"'{name}' runs again as a new task, and '{run.workflow.undo_of[name]}' is not run "
                "for what it has done so far."
            )
            yield Caution("not_undone", message, name)
        for name in self._undoable:
            if name not in run.workflow.undo_of:
                message = f"'{name}' has acted, and the new version has no step that undoes it."
                yield Caution("not_undone", message, name)
        yield from self._stored_signals(ahead)
        yield from self._replaced_outputs()
        for name in sorted(resets.also_failed):
            message = f"Reopening the run also starts again what had failed in '{name}'."
            yield Caution("also_redrives", message, name)
        yield from self._children()

    def _skipped_though_undone(self) -> Iterator[Caution]:
        """Undone work is done again unless it is skipped by hand. Then the run goes on without."""
        run = self._run
        for undo in run.undo_steps():
            work = run.undone_by(undo)
            is_reopened = undo.name in run.resets.steps
            parts = (work, *run.items(work)) if is_reopened else ()
            if any(part.undone and part.skip_cause == "by_hand" for part in parts):
                message = (
                    f"'{undo.name}' has undone work of '{work.name}' that is skipped by hand, so "
                    "the run goes on as if that work stood."
                )
                yield Caution("compensation_ran", message, undo.name)

    def _stored_signals(self, ahead: list[str]) -> Iterator[Caution]:
        run = self._run
        waiting = [name for name in ahead if run.workflow.steps[name].signals]
        stored = {signal.name for signal in run.source.stored_signals()} if waiting else set()
        for name in waiting:
            known = stored.union(run.source.signals_taken)
            if held := [signal for signal in run.workflow.steps[name].signals if signal in known]:
                message = (
                    f"The signal '{held[0]}' was sent earlier and is stored, so '{name}' takes it "
                    "without waiting. To drop it, redrive or rewind with dropSignals."
                )
                yield Caution("stored_signal", message, name)

    def _replaced_outputs(self) -> Iterator[Caution]:
        run = self._run
        for step in run.work_steps():
            is_skipped = step.skip_cause == "by_hand" and step.name in self._not_skipped
            done = sum(item.status == "completed" for item in run.items(step)) if is_skipped else 0
            if done and step.item_counts:
                message = (
                    f"{done} of the {step.item_counts.total} items of '{step.name}' completed, "
                    "and later steps get the output given here in place of theirs. To keep them, "
                    "skip only the failed items."
                )
                yield Caution("replaces_outputs", message, step.name)

    def _children(self) -> Iterator[Caution]:
        tx, run = self._tx, self._run
        for name, uuid in run.resets.children.items():
            child_id = runs.find_id(tx, run.record.app_id, uuid)
            child = runs.get(tx, child_id) if child_id else None
            if child is None or child.status == "completed" or name not in run.workflow.steps:
                continue
            is_latest = workflows.latest_id(tx, child.app_id, child.workflow) == child.version_id
            if not is_latest or run.record.version_id != self._version_id:
                number = self._catalog.version(tx, child.version_id).number
                message = (
                    f"The child run {uuid} is redriven on its own version, {number}. To move it, "
                    "redrive it first with a version."
                )
                yield Caution("child_keeps_version", message, name)

    def _of_cancel(self) -> Iterator[Caution]:
        tx, run, parent = self._tx, self._run, self._run.record.parent
        for undo in run.undo_steps() if not run.undoes_children else ():
            if (target := run.undone_by(undo)).has_acted and undo.status == "cancelled":
                message = f"'{target.name}' has acted, and '{undo.name}' is not run to its end."
                yield Caution("not_undone", message, target.name)
        parent_id = parent and runs.find_id(tx, run.record.app_id, parent.run_uuid)
        step = steps.load(tx, parent_id, parent.step, parent.item) if parent and parent_id else None
        if parent and parent_id and step and step.status in OPEN_STEP:
            calls = Calls(tx, parent_id, step.name, step.item)
            if step.child == run.record.uuid or calls.has_child(run.record.uuid, only_open=True):
                waiter = f"step '{step.name}'" if step.child else f"a call of step '{step.name}'"
                message = (
                    f"Its parent, run {parent.run_uuid}, waits for it, and {waiter} will fail."
                )
                yield Caution("fails_parent", message, None)


def _awaits_undo(run: Run, work: StepRecord) -> bool:
    """It has acted, and its undo has not succeeded. `undone` only says that one was sent."""
    if not work.has_acted or work.name not in run.workflow.undo_of:
        return False
    undo = run.step(run.workflow.undo_of[work.name])
    return undo.status != "completed" and undo.skip_cause != "by_hand"


def _has_cleaned_up(run: Run, step: StepRecord) -> bool:
    """It ran because something before it had failed."""
    if run.spec(step).trigger_rule not in ("one_failed", "all_done"):
        return False
    after_failure = any(
        trigger_rules.outcome(other) == "failed" for other in run.dependencies(step)
    )
    return after_failure and (step.has_acted or step.status == "completed")

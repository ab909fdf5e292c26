"""What a run can still do: for each step that is not over, whether it runs.

A step that may run is taken to be able to complete and to fail. So `run` and `skip` are certain,
and whatever depends on how another step ends is `may_run`.
"""

from collections.abc import Collection
from functools import cached_property, reduce
from graphlib import TopologicalSorter
from operator import or_
from typing import Literal, NamedTuple

from foliot.engine.repairs import replan
from foliot.engine.rules import trigger_rules
from foliot.engine.rules.trigger_rules import Outcome
from foliot.engine.run.run import Run
from foliot.engine.run.transitions import OPEN_STEP
from foliot.engine.values import payloads, scope
from foliot.store.runs.records import StepRecord
from foliot.workflows.model.conditions import Condition

Action = Literal["run", "may_run", "skip"]

_BEST_FIRST: tuple[Outcome, ...] = ("completed", "skipped", "failed")


class Planned(NamedTuple):
    step: str
    action: Action
    items: int | None
    """How many of its items are to run, if its list is known."""
    why: str


def plan(run: Run, were_undone: Collection[str] = ()) -> list[Planned]:
    """In the order of the file. It includes the steps that the repair itself ran or skipped."""
    planner = _Planner(run, were_undone)
    for name in replan.in_order(run.workflow):
        if not run.workflow.steps[name].undoes:
            planner.judge_work(run.step(name))
    for step in run.undo_steps():
        planner.judge_undo(step)
    return [planner.planned[name] for name in run.workflow.steps if name in planner.planned]


class _Planner:
    def __init__(self, run: Run, were_undone: Collection[str]) -> None:
        self._were_undone = were_undone
        self.planned: dict[str, Planned] = {}
        self._run = run
        self._values = scope.Scope(run)
        self._outcomes: dict[str, set[Outcome]] = {}
        self._may_fail = run.workflow.timeout_seconds is not None
        ends = ("step_completed", "step_failed", "step_skipped")
        self._just_ended = {event.step for event in run.events if event.type in ends}

    def judge_work(self, step: StepRecord) -> None:
        if step.status not in OPEN_STEP:
            self._outcomes[step.name] = {trigger_rules.outcome(step)}
            self._note_ended(step)
            return
        ends: set[Outcome] = {"completed", "failed"}
        if step.status == "pending":
            action, why, skipped_as = self._by_its_rule(step)
            if step.stays_skipped and action != "skip":
                action, why, ends = "skip", "it was skipped by hand", {"completed"}
            elif action != "skip":
                action, why = self._by_its_conditions(step, action, why)
                skipped_as |= {"skipped"} if action != "run" else set()
                ends = set() if action == "skip" else ends
            else:
                ends = set()
            ends |= skipped_as
        else:
            action, why = self._under_way(step)
        self._outcomes[step.name] = ends
        self._may_fail |= action != "skip" and not self._run.spec(step).continue_on_error
        self._add(step, action, why)

    def judge_undo(self, step: StepRecord) -> None:
        run, target = self._run, self._run.undone_by(step)
        if step.status not in OPEN_STEP:
            self._note_ended(step)
            return
        if step.status != "pending":
            self._add(step, *self._under_way(step))
            return
        is_certain = run.record.undoing is not None or run.record.failure is not None
        is_child = run.spec(target).kind == "workflow" and (target.child or target.item_counts)
        may_act = target.name in self.planned and self.planned[target.name].action != "skip"
        if not (is_certain or self._may_fail):
            self._add(step, "skip", "nothing is left that could fail the run")
        elif not (target.has_acted or may_act or is_child):
            why = "has been undone already" if target.undone else "was never sent"
            self._add(step, "skip", f"'{target.name}' {why}")
        elif is_certain and target.has_acted:
            self._add(step, *self._by_its_conditions(step, "run", f"it undoes '{target.name}'"))
        else:
            why = f"if the run fails after '{target.name}' has acted"
            self._add(step, *self._by_its_conditions(step, "may_run", why))

    def _note_ended(self, step: StepRecord) -> None:
        if (
            step.name not in self._just_ended
            or (step.name, step.item) not in self._run.changed_steps
        ):
            return
        if step.status == "skipped":
            why = "it is skipped by hand" if step.skip_cause == "by_hand" else step.skip_reason
            self._add(step, "skip", why or "")
        elif step.status != "cancelled":
            self._add(step, "run", f"it has {step.status} as part of the repair")

    def _under_way(self, step: StepRecord) -> tuple[Action, str]:
        run = self._run
        to_start = step.status == "waiting" and not run.is_stopping(step)
        if to_start and (counts := step.item_counts):
            to_start = counts.pending > 0 or any(i.status == "waiting" for i in run.items(step))
        if not to_start:
            return "may_run", "it is in flight, and is sent again only if it has to be"
        if undone := run.spec(step).undoes:
            return "run", f"it undoes '{undone}'"
        if step.name in run.resets.steps and step.name in self._were_undone:
            return "run", "it was undone, so it runs again from its start"
        return "run", "it starts afresh" if step.name in run.resets.steps else "it is under way"

    def _by_its_rule(self, step: StepRecord) -> tuple[Action, str, set[Outcome]]:
        """Tries its trigger rule on the best and on the worst that its dependencies can do."""
        spec = self._run.spec(step)
        possible = {name: self._outcomes[name] for name in spec.depends_on}
        objections = [
            trigger_rules.objection(
                spec.trigger_rule,
                {name: pick(ends, key=_BEST_FIRST.index) for name, ends in possible.items()},
            )
            for pick in (min, max)
        ]
        found = [objection for objection in objections if objection]
        if not found:
            return "run", "nothing before it can prevent it" if possible else "it is first", set()
        unsure = [name for name, ends in possible.items() if len(ends) > 1]
        if len(found) == 2:
            ends = {"failed" if cause == "upstream_failure" else "skipped" for cause, _ in found}
            return "skip", found[0][1], {end for end in _BEST_FIRST if end in ends}
        how = "fails" if spec.trigger_rule == "one_failed" else "does not fail"
        how = "completes" if spec.trigger_rule == "all_success" else how
        more = f", or another of {len(unsure)} does," if how == "fails" and unsure[1:] else ""
        more = ", as its other dependencies must," if how != "fails" and unsure[1:] else more
        return "may_run", f"if '{unsure[0]}' {how}{more}".rstrip(","), {"failed", "skipped"}

    def _by_its_conditions(self, step: StepRecord, action: Action, why: str) -> tuple[Action, str]:
        unknown = []
        for condition in () if step.item_counts else self._run.spec(step).when:
            holds = self._read(step, condition)
            if holds is False:
                return "skip", f"'{condition.describe()}' does not hold"
            unknown += [condition] if holds is None else []
        if not unknown:
            return action, why
        holds_later = f"'{unknown[0].describe()}' holds"
        return (
            "may_run",
            f"{why}, and {holds_later}" if action == "may_run" else f"if {holds_later}",
        )

    def _read(self, step: StepRecord, condition: Condition) -> bool | None:
        """None if its value may still change."""
        match condition.path.segments:
            case ("steps", name, *_) if self._run.step(name).status in OPEN_STEP:
                return None
            case ("state", *_) if self._may_change_state_before[step.name]:
                return None
        try:
            return self._values.holds(condition)
        except payloads.TooLarge:
            return None

    @cached_property
    def _may_change_state_before(self) -> dict[str, bool]:
        """For each step: whether a task is open that does not have to wait for it."""
        run, specs = self._run, self._run.workflow.steps
        bit = {name: 1 << place for place, name in enumerate(specs)}
        later: dict[str, int] = {}
        order = TopologicalSorter({name: spec.dependents for name, spec in specs.items()})
        for name in order.static_order():
            later[name] = reduce(or_, (later[each] for each in specs[name].dependents), bit[name])
        is_open = [
            s.name for s in run.all_steps() if s.status in OPEN_STEP and run.spec(s).dispatch
        ]
        work = sum(bit[name] for name in is_open if not specs[name].undoes)
        every = sum(bit[name] for name in is_open)
        return {
            name: bool((every if specs[name].undoes else work) & ~later[name]) for name in specs
        }

    def _add(self, step: StepRecord, action: Action, why: str) -> None:
        counts = step.item_counts
        items = counts.pending + counts.open if counts and action != "skip" else None
        if action == "run" and counts and items == 0 and step.status == "pending":
            why = "its items have all ended, so it only gathers their outputs"
        self.planned[step.name] = Planned(step.name, action, items, why)

"""A run while it is being changed.

Changes collect here until `saving` writes them. What is stored is read through the `Source` when
it is first needed. A few of its methods also write at once, since their answer depends on that.
"""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from foliot.common import jsonparts
from foliot.common.jsontext import Json
from foliot.engine.run import transitions
from foliot.engine.run.kind import Kind, Kinds
from foliot.engine.run.source import Source
from foliot.engine.run.transitions import RunAction, StepAction
from foliot.store.flow.concurrency import Arrival
from foliot.store.runs.history import NewEvent
from foliot.store.runs.records import WHOLE_STEP, RunRecord, StepRecord
from foliot.workflows.model.workflow import Step, Workflow

StepKey = tuple[str, int]

# Up to here one query for every step costs less than one for each step that is looked at.
SMALL_WORKFLOW = 12


@dataclass
class Resets:
    """What a repair has put back to pending, for its preview. Each holds names of steps."""

    steps: set[str] = field(default_factory=set)
    also_failed: set[str] = field(default_factory=set)
    """They had failed, and were not what the repair named."""
    not_undone: set[str] = field(default_factory=set)
    """Their work stands, and can no longer be undone."""
    children: dict[str, str] = field(default_factory=dict)
    """With a child that each will redrive."""


class Run:
    def __init__(
        self, record: RunRecord, workflow: Workflow, now: int, source: Source, kinds: Kinds
    ) -> None:
        self.record = record
        self.workflow = workflow
        self.now = now
        self.source = source
        self.kinds = kinds
        self.decidable: deque[StepRecord] = deque()
        """Pending steps whose dependencies have all ended, and `for_each` steps that can go on."""
        self.changed_steps: dict[StepKey, StepRecord] = {}
        self.changed_outputs: dict[StepKey, str | None] = {}
        self.changed_inputs: dict[StepKey, str] = {}
        self.leased: list[tuple[StepRecord, int]] = []
        """Those whose push leaves after the commit, each with the size of its task."""
        self.effort = 0
        """The work that this change has done, roughly in bytes. See `flow.MAX_EFFORT`."""
        self.tasks_queued = 0
        self.unwanted_children: set[str] = set()
        self.places_left: list[int] = []
        """Concurrency places that this run, or an ancestor, has just given up by a cancel.

        Each stays taken until the attempts that this run has in flight have ended.
        """
        self.queue_joined: Arrival | None = None
        self.was_reopened = False
        self.was_cut_short = False
        """It has just been ended without waiting for its attempts in flight."""
        self.undoes_children = True
        """Whether the children that it cancels undo their own work."""
        self.new_output: str | None = None
        self.look_at_children_at: int | None = None
        self.removed_steps: list[StepRecord] = []
        self.events: list[NewEvent] = []
        self._steps: dict[StepKey, StepRecord] = {}
        self._has_all_steps = record.id == 0
        self._has_all_items: set[str] = set()

    @cached_property
    def resets(self) -> Resets:
        return Resets()

    @property
    def params(self) -> str:
        return self.source.params()

    @property
    def state(self) -> str:
        return self.source.state()

    def set_state(self, state: str) -> None:
        self.record.state, self.record.state_bytes = state, len(state.encode())
        self.record.state_version += 1

    def spec(self, step: StepRecord) -> Step:
        return self.workflow.steps[step.name]

    def kind(self, step: StepRecord) -> Kind:
        return self.kinds[self.workflow.steps[step.name].kind]

    def step(self, name: str, item: int = WHOLE_STEP) -> StepRecord:
        key = (name, item)
        if known := self._steps.get(key):
            return known
        is_whole = item == WHOLE_STEP
        if is_whole and not self._has_all_steps and len(self.workflow.steps) <= SMALL_WORKFLOW:
            self._load_all_steps()
        if key not in self._steps:
            is_absent = self._has_all_steps if is_whole else key in self.changed_inputs
            stored = None if is_absent else self.source.step(name, item)
            dependencies = len(self.workflow.steps[name].after) if is_whole else 0
            self._steps[key] = stored or StepRecord(name, item, open_dependencies=dependencies)
        return self._steps[key]

    def items(self, step: StepRecord) -> list[StepRecord]:
        """Those of a step's items that anything has happened to, in order."""
        if step.item_counts is None:
            return []
        if step.name not in self._has_all_items:
            self._has_all_items.add(step.name)
            for item in self.source.items(step.name):
                self._steps.setdefault((item.name, item.item), item)
        known = (self._steps.get((step.name, index)) for index in range(step.item_counts.total))
        return [item for item in known if item is not None]

    def drop_items(self, step: StepRecord) -> None:
        if step.item_counts is None:
            return
        self.source.lock_children(self.unwanted_children)
        self.source.drop_items(step.name)
        if self.spec(step).signals:
            self.source.revoke_links(step.name, None)
        self.changed_inputs.pop((step.name, WHOLE_STEP), None)
        for index in range(step.item_counts.total):
            for known in (
                self._steps,
                self.changed_steps,
                self.changed_outputs,
                self.changed_inputs,
            ):
                known.pop((step.name, index), None)
        step.item_counts = None

    def input(self, name: str, item: int) -> str:
        name = self.workflow.steps[name].undoes or name  # An undo has its step's items.
        return self.changed_inputs.get((name, item)) or self.source.input(name, item)

    def item_outputs(self, step: StepRecord) -> dict[int, str]:
        changed = {
            item: text
            for (name, item), text in self.changed_outputs.items()
            if name == step.name and item != WHOLE_STEP
        }
        outputs = self.source.item_outputs(step.name) | changed
        return {item: text for item, text in outputs.items() if text is not None}

    def all_steps(self) -> list[StepRecord]:
        self._load_all_steps()
        return [self.step(name) for name in self.workflow.steps]

    def steps_to_keep(self) -> list[StepRecord] | None:
        """Once it is saved: the steps that a fresh read would give, if they are all known."""
        if not self._has_all_steps or len(self.workflow.steps) > SMALL_WORKFLOW:
            return None
        names = self.workflow.steps
        return [s for s in self._steps.values() if s.item == WHOLE_STEP and s.name in names]

    def work_steps(self) -> list[StepRecord]:
        return [step for step in self.all_steps() if not self.spec(step).undoes]

    def undo_steps(self) -> list[StepRecord]:
        return [self.step(name) for name in self.workflow.undo_of.values()]

    def undone_by(self, undo: StepRecord) -> StepRecord:
        """The step, or the item, that an undo step or its item is for."""
        name = self.spec(undo).undoes
        assert name is not None
        return self.step(name, undo.item)

    def is_stopping(self, step: StepRecord) -> bool:
        """Once a run is to be undone, its other steps only finish what is in flight."""
        return self.record.undoing is not None and not self.spec(step).undoes

    def dependencies(self, step: StepRecord) -> list[StepRecord]:
        return self.named(self.spec(step).depends_on)

    def named(self, names: Collection[str]) -> list[StepRecord]:
        if len(names) > SMALL_WORKFLOW:
            self._load_all_steps()
        return list(map(self.step, names))

    def _load_all_steps(self) -> None:
        if not self._has_all_steps:
            self._has_all_steps = True
            for step in self.source.steps():
                self._steps.setdefault((step.name, step.item), step)

    def output(self, step: StepRecord) -> str:
        """As JSON text."""
        if not step.output_bytes:
            return "null"
        return self.changed_outputs.get((step.name, step.item)) or self.source.output(step)

    def set_output(self, step: StepRecord, output: str) -> None:
        if output != "null" or step.output_bytes:
            step.output_bytes = 0 if output == "null" else len(output.encode())
            self.changed_outputs[step.name, step.item] = output if step.output_bytes else None
            self.touch(step)

    def touch(self, step: StepRecord) -> None:
        self.changed_steps[step.name, step.item] = step

    def move(self, step: StepRecord, action: StepAction) -> None:
        step.status = transitions.after_step_action(step.status, action, step.name)
        self.changed_steps[step.name, step.item] = step

    def remove(self, step: StepRecord) -> None:
        self.changed_steps.pop((step.name, step.item), None)
        self.changed_outputs.pop((step.name, step.item), None)
        self.removed_steps.append(step)

    def act(self, action: RunAction) -> None:
        """Raises `Conflict` if the run's status does not allow the action."""
        status = transitions.after_run_action(self.record.status, action)
        if status != self.record.status:
            self.record.status = status
            self.record.ended_at = None if status == "running" else self.now
            self.record.place = None
            self.was_reopened = status == "running"
            if self.was_reopened:
                self.record.reopened_at = self.now

    def note(
        self, event: str, step: StepRecord | None = None, actor: str | None = None, **detail: Json
    ) -> None:
        """Add to the history."""
        if step is not None and step.item != WHOLE_STEP:
            detail["index"] = step.item
        if None in detail.values():
            detail = {name: value for name, value in detail.items() if value is not None}
        facts = jsonparts.encode(detail).decode() if detail else None
        self.record.last_event = number = self.record.last_event + 1
        self.events.append(NewEvent(number, event, step.name if step else None, actor, facts))

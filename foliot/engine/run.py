"""A run while it is being changed. The rules work on this alone, and do no I/O of their own."""

from collections import deque
from collections.abc import Collection
from typing import Protocol

from foliot import jsontext
from foliot.engine import transitions
from foliot.engine.transitions import RunAction, StepAction
from foliot.jsontext import Json
from foliot.store.history import NewEvent
from foliot.store.records import WHOLE_STEP, RunRecord, StepRecord
from foliot.workflows.model import Step, Workflow

StepKey = tuple[str, int]

# Up to here one query for every step costs less than one for each step that is looked at.
_SMALL_WORKFLOW = 12


class Source(Protocol):
    """What is stored about the run. Asked only for what a change looks at."""

    def steps(self) -> list[StepRecord]: ...
    def step(self, name: str, item: int) -> StepRecord | None: ...
    def output(self, step: StepRecord) -> str: ...
    def is_paused(self, name: str) -> bool: ...
    def take_signal(self, names: Collection[str]) -> tuple[str, str] | None: ...
    def drop_signals(self, names: Collection[str]) -> None: ...


class Run:
    def __init__(self, record: RunRecord, workflow: Workflow, now: int, source: Source) -> None:
        self.record = record
        self.workflow = workflow
        self.now = now
        self.source = source
        self.decidable: deque[StepRecord] = deque()
        """Pending steps whose dependencies have all ended."""
        self.changed_steps: dict[StepKey, StepRecord] = {}
        self.changed_outputs: dict[StepKey, str | None] = {}
        self.removed_steps: list[StepRecord] = []
        self.events: list[NewEvent] = []
        self._steps: dict[StepKey, StepRecord] = {}
        self._has_all_steps = record.id == 0

    def spec(self, step: StepRecord) -> Step:
        return self.workflow.steps[step.name]

    def step(self, name: str, item: int = WHOLE_STEP) -> StepRecord:
        key = (name, item)
        if key not in self._steps and len(self.workflow.steps) <= _SMALL_WORKFLOW:
            self._load_all_steps()
        if key not in self._steps:
            stored = None if self._has_all_steps else self.source.step(name, item)
            dependencies = len(self.workflow.steps[name].depends_on)
            self._steps[key] = stored or StepRecord(name, open_dependencies=dependencies)
        return self._steps[key]

    def all_steps(self) -> list[StepRecord]:
        self._load_all_steps()
        return [self.step(name) for name in self.workflow.steps]

    def dependencies(self, step: StepRecord) -> list[StepRecord]:
        return [self.step(name) for name in self.spec(step).depends_on]

    def _load_all_steps(self) -> None:
        if not self._has_all_steps:
            self._has_all_steps = True
            for step in self.source.steps():
                self._steps.setdefault((step.name, step.item), step)

    def output(self, step: StepRecord) -> str:
        """As JSON text."""
        if not step.has_output:
            return "null"
        return self.changed_outputs.get((step.name, step.item)) or self.source.output(step)

    def set_output(self, step: StepRecord, output: str) -> None:
        if output != "null" or step.has_output:
            step.has_output = output != "null"
            self.changed_outputs[step.name, step.item] = output if step.has_output else None
            self.touch(step)

    def touch(self, step: StepRecord) -> None:
        self.changed_steps[step.name, step.item] = step

    def move(self, step: StepRecord, action: StepAction) -> None:
        step.status = transitions.after_step_action(step.status, action, step.name)
        self.touch(step)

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

    def note(
        self, kind: str, step: StepRecord | None = None, actor: str | None = None, **detail: Json
    ) -> None:
        """Add to the history."""
        if step is not None and step.item != WHOLE_STEP:
            detail["index"] = step.item
        facts = {name: value for name, value in detail.items() if value is not None}
        self.record.last_event += 1
        self.events.append(
            NewEvent(
                self.record.last_event,
                kind,
                step.name if step else None,
                actor,
                jsontext.dump(facts) if facts else None,
            )
        )

"""A workflow as the engine and the triggers see it. Immutable, and already known to be valid."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from foliot.common.jsontext import Json
from foliot.workflows.model.conditions import Condition
from foliot.workflows.model.keys import Key
from foliot.workflows.model.kind_block import KindBlock
from foliot.workflows.model.params import ParamsSchema
from foliot.workflows.model.paths import Path
from foliot.workflows.model.schedules import Schedule
from foliot.workflows.model.trigger import Trigger

K = TypeVar("K", bound=KindBlock)
TriggerRule = Literal["all_success", "none_failed", "one_failed", "all_done"]


@dataclass(frozen=True)
class Retry:
    max_attempts: int = 10
    backoff: Literal["exponential", "fixed"] = "exponential"
    base_delay_ms: int = 1000
    max_delay_ms: int = 300_000


@dataclass(frozen=True)
class Limit:
    """Has at least one of its numbers, or `hold`."""

    name: str
    """`workflow/step` unless the file gives one, which cannot hold a slash."""
    concurrency: int | None = None
    per_second: float | None = None
    key: Key | None = None
    hold: bool = False


@dataclass(frozen=True, kw_only=True)
class Step:
    name: str
    kind: str = "task"
    block: KindBlock | None = None
    """What the file says under the key of its kind. A task has none."""
    dispatch: Literal["push", "pull"] | None = "push"
    """None unless it is a task."""
    description: str | None = None
    depends_on: tuple[str, ...] = ()
    undoes: str | None = None
    """An undo step depends on this step alone, and has its `for_each`."""
    after: tuple[str, ...] = ()
    """The steps that must end first: its dependencies or, for an undo step, other undo steps."""
    dependents: tuple[str, ...] = ()
    """The steps that have this one in their `after`."""
    link_waits: tuple[str, ...] = ()
    """Those of its dependents whose links its tasks are sent."""
    trigger_rule: TriggerRule = "all_success"
    when: tuple[Condition, ...] = ()
    timeout_seconds: float = 60
    heartbeat_seconds: float | None = None
    retry: Retry = Retry()
    continue_on_error: bool = False
    for_each: Path | None = None
    max_parallel: int = 10
    limit: Limit | None = None
    signals: tuple[str, ...] = ()
    """The names that it may wait for."""

    def block_as(self, kind: type[K]) -> K:
        assert isinstance(self.block, kind)
        return self.block


@dataclass(frozen=True)
class Concurrency:
    key: Key | None = None
    limit: int = 1
    queue: Literal["all", "latest", "replace"] = "all"


@dataclass(frozen=True, kw_only=True)
class Workflow:
    id: str
    description: str | None = None
    steps: Mapping[str, Step]
    """In the file's order."""
    first_steps: tuple[str, ...]
    """The steps that depend on nothing."""
    has_push_steps: bool
    undo_of: Mapping[str, str] = field(default_factory=dict)
    """For each step that can be undone, the step that does it."""
    timeout_seconds: float | None = None
    output: Path | None = None
    params_schema: ParamsSchema | None = None
    key: Path | None = None
    labels: Mapping[str, Path] = field(default_factory=dict)
    trigger: Trigger | None = None
    schedule: Schedule | None = None
    concurrency: Concurrency | None = None
    document: Mapping[str, Json]
    """The file as plain JSON values, without its `x-` keys. This is what a version stores."""
    warnings: tuple[str, ...] = field(default=(), compare=False)
    """What the file says but cannot mean. Only one that was just loaded has any."""

    @property
    def limits(self) -> list[Limit]:
        return [step.limit for step in self.steps.values() if step.limit]

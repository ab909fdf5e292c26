"""What a step is given."""

import copy
import threading
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import (
    TYPE_CHECKING,
    Any,
    Generic,
    NoReturn,
    Protocol,
    TypedDict,
    TypeVar,
    TypeVarTuple,
    cast,
    overload,
)

from foliot_sdk import patches, values
from foliot_sdk.calls import asks
from foliot_sdk.calls.asks import Ask, Child, Duration, Received, RetryPolicy, Signals
from foliot_sdk.calls.current import is_inside_a_call
from foliot_sdk.errors import FoliotError
from foliot_sdk.exceptions import Fail

if TYPE_CHECKING:  # Only a checker needs the default, which `typing` has from Python 3.13.
    import typing_extensions

    Params = typing_extensions.TypeVar("Params", default=dict[str, Any], covariant=True)
else:
    Params = TypeVar("Params")
T = TypeVar("T")
Args = TypeVarTuple("Args")


class Undoes(TypedDict):
    step: str
    status: str
    taskId: str
    calls: list[dict[str, Any]]


class Caller(Protocol):
    """What makes a task's calls while its function runs."""

    @property
    def is_stopped(self) -> bool: ...
    def make(self, ask: Ask) -> Any: ...
    def refuse(self, message: str) -> NoReturn: ...
    def recorded(self) -> list[dict[str, Any]]: ...


class Links(dict[str, dict[str, str]], Generic[T]):
    """The links of the waits that depend on this step, by step and signal. It is also a call."""

    def __init__(self, given: Mapping[str, dict[str, str]], make: Callable[[Ask], Any]) -> None:
        super().__init__(given)
        self._make = make

    def __call__(self, name: str, signals: Signals) -> T:
        """An address for each signal, which gives it to the next `wait` of this name."""
        return cast(T, self._make(asks.links(name, signals)))


@dataclass(kw_only=True, eq=False)
class Task(Generic[Params]):
    """Annotate a step's argument as `Task[YourType]` to get `params` as that type."""

    id: str
    """The idempotency key of whatever the step does: the same in every attempt."""
    attempt: int
    attempt_token: str = field(repr=False)
    deadline: datetime
    app_id: str
    workflow: str
    version: int
    run_id: str
    step: str
    params: Params = field(repr=False)
    state: dict[str, Any] = field(repr=False)
    inputs: dict[str, Any] = field(repr=False)
    item: Any = field(default=None, repr=False)
    index: int | None = None
    heartbeat_seconds: float | None = None
    undoes: Undoes | None = field(default=None, repr=False)
    """For an undo step, the work that it undoes."""
    scheduled_at: datetime | None = field(default=None, repr=False)
    """The tick of the schedule that started the run."""
    traceparent: str | None = field(default=None, repr=False)
    abandoned: threading.Event = field(default_factory=threading.Event, init=False, repr=False)
    """Set once this attempt is known to be over. An async step is also cancelled."""
    state_patch: dict[str, Any] = field(default_factory=dict, init=False, repr=False)
    _first_state: dict[str, Any] | None = field(default=None, init=False, repr=False)
    _json: Mapping[str, Any] = field(default_factory=dict, init=False, repr=False)
    _caller: Caller | None = field(default=None, init=False, repr=False)

    @classmethod
    def from_json(cls, task: Mapping[str, Any]) -> "Task":
        scheduled_at = task.get("scheduledAt")
        made = cls(
            id=task["taskId"],
            attempt=task["attempt"],
            attempt_token=task["attemptToken"],
            deadline=datetime.fromisoformat(task["deadline"]),
            app_id=task["appId"],
            workflow=task["workflow"],
            version=task["version"],
            run_id=task["runId"],
            step=task["step"],
            params=task["params"],
            state=task["state"],
            inputs=task["inputs"],
            item=task.get("item"),
            index=task.get("index"),
            heartbeat_seconds=task.get("heartbeatSeconds"),
            undoes=task.get("undoes"),
            scheduled_at=datetime.fromisoformat(scheduled_at) if scheduled_at else None,
            traceparent=task.get("traceparent"),
        )
        made._json = task
        return cast(Task, made)

    def to_json(self) -> dict[str, Any]:
        """The task as it was sent, with the calls recorded since. It holds the attempt's token."""
        calls = self._caller.recorded() if self._caller else None
        return {**self._json, **({"calls": calls} if calls else {})}

    def patch_state(self, patch: Mapping[str, Any]) -> None:
        """Merge this into the run's state if the step completes. None removes a key."""
        if self._caller and is_inside_a_call(self):
            self._caller.refuse(
                "patch_state was used inside a call, where a replay would miss it. "
                "Return the value from the call, and patch the state in the step."
            )
        try:
            patch = dict(values.as_json(patch))
        except values.NOT_JSON as error:
            raise Fail(f"the state patch of step '{self.step}' is not JSON: {error}") from error
        if self._first_state is None:
            self._first_state = copy.deepcopy(self.state)
        self.state_patch = patches.combined(self.state_patch, patch, self._first_state)
        self.state = patches.merged(self.state, patch)

    def run(
        self,
        name: str,
        function: Callable[[*Args], T],
        *args: *Args,
        retry: RetryPolicy | None = None,
        returns: Any = None,
    ) -> T:
        """Call `function` until it succeeds, and record its result, which a replay gets at once.

        The result has been through JSON, and has the function's return type or else `returns`.
        Raises `CallFailed` once the attempts are used up.
        """
        return cast(T, self._make(asks.run(name, function, args, retry, returns)))

    def sleep(self, name: str, duration: Duration | datetime) -> None:
        """For some seconds or a timedelta, or until a time. Nothing is held meanwhile."""
        return cast(None, self._make(asks.sleep(name, duration)))

    def wait(self, name: str, signals: Signals, timeout: Duration | None = None) -> Received | None:
        """For one of these signals, which the step's `signals` must list. None on a timeout."""
        return cast(Received | None, self._make(asks.wait(name, signals, timeout)))

    def child(self, name: str, workflow: str, params: Any = None) -> Child:
        """Start a run and wait for it. Raises `CallFailed` unless it completes."""
        return cast(Child, self._make(asks.child(name, workflow, params)))

    @property
    def links(self) -> Links[dict[str, str]]:
        return Links(self._json.get("links") or {}, self._make)

    @property
    def handed_back(self) -> bool:
        """True in a `finally` that runs only because this send is over, not the function."""
        return self._caller is not None and self._caller.is_stopped

    def _make(self, ask: Ask) -> Any:
        if self._caller is None:
            raise FoliotError(
                "This task cannot make calls, because the SDK is not running its function. "
                "Use Steps.work_on(task, function), or in a test the foliot fixture."
            )
        return self._caller.make(ask)


if TYPE_CHECKING:
    Later = Coroutine[Any, Any, T]

    class AsyncTask(Task[Params]):
        """Tells a type checker that the step is async, so that its calls are awaited."""

        @overload  # type: ignore[override]
        def run(
            self,
            name: str,
            function: Callable[[*Args], Awaitable[T]],
            *args: *Args,
            retry: RetryPolicy | None = None,
            returns: Any = None,
        ) -> Later[T]: ...
        @overload
        def run(
            self,
            name: str,
            function: Callable[[*Args], T],
            *args: *Args,
            retry: RetryPolicy | None = None,
            returns: Any = None,
        ) -> Later[T]: ...
        def run(self, name: str, function: Any, *args: Any, **options: Any) -> Any: ...  # type: ignore[misc]
        def sleep(self, name: str, duration: Duration | datetime) -> Later[None]: ...  # type: ignore[override]
        def wait(  # type: ignore[override]
            self, name: str, signals: Signals, timeout: Duration | None = None
        ) -> Later[Received | None]: ...
        def child(self, name: str, workflow: str, params: Any = None) -> Later[Child]: ...  # type: ignore[override]
        @property
        def links(self) -> Links[Later[dict[str, str]]]: ...  # type: ignore[override]

else:
    AsyncTask = Task

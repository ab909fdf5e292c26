"""What a step is given, and what it may raise."""

import copy
import math
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


class Fail(Exception):
    """Fail the step for good: trying again would not help."""


class Retry(Exception):
    """Fail this attempt. The next waits at least `after` seconds, up to the `max_delay_ms`."""

    def __init__(self, message: str = "", *, after: float = 0) -> None:
        if not 0 <= after < math.inf:
            raise ValueError(f"after must be a number of seconds, not {after!r}")
        super().__init__(message)
        self.after = after


class Defer(Exception):
    """Leave the attempt open, for `Client.complete_task` or `fail_task` before its deadline."""


@dataclass(kw_only=True, eq=False)
class Task:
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
    params: dict[str, Any] = field(repr=False)
    state: dict[str, Any] = field(repr=False)
    inputs: dict[str, Any] = field(repr=False)
    item: Any = field(default=None, repr=False)
    index: int | None = None
    heartbeat_seconds: float | None = None
    abandoned: threading.Event = field(default_factory=threading.Event, init=False, repr=False)
    """Set once this attempt is known to be over. An async step is also cancelled."""
    state_patch: dict[str, Any] = field(default_factory=dict, init=False, repr=False)
    _first_state: dict[str, Any] | None = field(default=None, init=False, repr=False)

    @classmethod
    def from_json(cls, task: Mapping[str, Any]) -> "Task":
        return cls(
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
        )

    def patch_state(self, patch: Mapping[str, Any]) -> None:
        """Merge this into the run's state if the step completes. None removes a key."""
        if self._first_state is None:
            self._first_state = copy.deepcopy(self.state)
        patch = copy.deepcopy(dict(patch))
        self.state_patch = _combined(self.state_patch, patch, self._first_state)
        self.state = _merged(self.state, patch)


def _merged(target: Any, patch: Any) -> Any:
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = _merged(merged.get(key), value)
    return merged


def _combined(first: Any, second: Any, target: Any) -> Any:
    """One merge patch that does to `target` what these two would in turn."""
    if not isinstance(second, dict):
        return second
    members = target if isinstance(target, dict) else {}
    # An object that the first did away with must not get its old members back.
    combined = dict(first) if isinstance(first, dict) else dict.fromkeys(members)
    for key, value in second.items():
        combined[key] = _combined(combined.get(key, {}), value, members.get(key))
    return combined

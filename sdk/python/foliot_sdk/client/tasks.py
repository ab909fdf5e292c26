"""Claiming and answering tasks."""

from collections.abc import Mapping, Sequence
from typing import Any, NotRequired, TypedDict, cast

from foliot_sdk.client.routes import route
from foliot_sdk.client.transport import Transport, members
from foliot_sdk.replies import (
    CallRef,
    CompletionResult,
    RecordedCalls,
)
from foliot_sdk.task import Task

Entries = Sequence[Mapping[str, Any]]
"""Calls, as an answer lists them."""


class Completion(TypedDict):
    """The arguments of `complete_task`."""

    task_id: str
    attempt_token: str
    output: NotRequired[Any]
    state: NotRequired[Mapping[str, Any] | None]
    calls: NotRequired[Entries | None]
    resume: NotRequired[bool | None]


class TaskRoutes(Transport):
    @route
    def claim_tasks(
        self,
        *,
        workflow: str | None = None,
        steps: Sequence[str] | None = None,
        max: int = 1,
        wait_seconds: float = 0,
    ) -> list[Task]:
        body = members(workflow=workflow, steps=steps, max=max, wait_seconds=wait_seconds)
        path, timeout = self._in_app("tasks", "claim"), self.timeout + wait_seconds
        reply = self.request("POST", path, json=body, timeout=timeout)
        return [Task.from_json(task) for task in self._items(reply)]

    @route
    def complete_task(
        self,
        task_id: str,
        attempt_token: str,
        output: Any = None,
        *,
        state: Mapping[str, Any] | None = None,
        calls: Entries | None = None,
        resume: bool | None = None,
    ) -> None:
        body = members(
            attempt_token=attempt_token, output=output, state=state, calls=calls, resume=resume
        )
        self.request("POST", self._in_app("tasks", task_id, "complete"), json=body, repeatable=True)

    @route
    def complete_tasks(self, items: Sequence[Completion]) -> list[CompletionResult]:
        """Up to 100. One that is refused raises nothing: its result, in the same place, says so."""
        path, body = self._in_app("tasks", "complete"), {"items": [members(**i) for i in items]}
        return self._items(self.request("POST", path, json=body, repeatable=True))

    @route
    def fail_task(
        self,
        task_id: str,
        attempt_token: str,
        message: str,
        *,
        retryable: bool = True,
        retry_after_seconds: float = 0,
        call: CallRef | None = None,
        calls: Entries | None = None,
    ) -> None:
        error = members(
            message=message, retryable=retryable, retry_after_seconds=retry_after_seconds, call=call
        )
        body = members(attempt_token=attempt_token, error=error, calls=calls)
        self.request("POST", self._in_app("tasks", task_id, "fail"), json=body, repeatable=True)

    @route
    def heartbeat_task(
        self, task_id: str, attempt_token: str, *, timeout: float | None = None
    ) -> str:
        """Returns when the attempt will expire if nothing more is heard."""
        path, body = self._in_app("tasks", task_id, "heartbeat"), {"attemptToken": attempt_token}
        reply = self.request("POST", path, json=body, timeout=timeout, repeatable=True)
        return cast(str, reply["expiresAt"])

    @route
    def record_calls(self, task_id: str, attempt_token: str, calls: Entries) -> RecordedCalls:
        """Not sent again, since a second reply would lack the news that a lost one had."""
        body = members(attempt_token=attempt_token, calls=calls)
        path = self._in_app("tasks", task_id, "calls")
        return cast(RecordedCalls, self.request("POST", path, json=body))

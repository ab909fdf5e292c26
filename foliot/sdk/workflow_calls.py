"""Workflows, their deliveries, and their tasks."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NotRequired, TypedDict, cast

from foliot.sdk.replies import (
    CompletionResult,
    Delivery,
    DeliverySummary,
    PauseState,
    Registration,
    TriggerSecret,
    Workflow,
    WorkflowSummary,
)
from foliot.sdk.task import Task
from foliot.sdk.transport import Transport, members


class Completion(TypedDict):
    """The arguments of `complete_task`."""

    task_id: str
    attempt_token: str
    output: NotRequired[Any]
    state: NotRequired[Mapping[str, Any] | None]


class WorkflowCalls(Transport):
    def register_workflow(
        self, workflow: str, source: bytes | str | Mapping[str, Any]
    ) -> Registration:
        """`source` is the content of the file, or the same as a dictionary."""
        path = self._in_app("workflows", workflow)
        if isinstance(source, Mapping):
            reply = self.request("PUT", path, json=source, repeatable=True)
        else:
            yaml = "application/yaml"
            reply = self.request("PUT", path, data=source, content_type=yaml, repeatable=True)
        return cast(Registration, reply)

    def get_workflow(self, workflow: str, *, version: int | None = None) -> Workflow:
        path = self._in_app("workflows", workflow)
        return cast(Workflow, self.request("GET", path, query={"version": version}))

    def list_workflows(self) -> Iterator[WorkflowSummary]:
        return self.pages(self._in_app("workflows"))

    def delete_workflow(self, workflow: str) -> None:
        self.request("DELETE", self._in_app("workflows", workflow))

    def pause_step(self, workflow: str, step: str, *, reason: str | None = None) -> PauseState:
        path = self._in_app("workflows", workflow, "steps", step, "pause")
        return cast(PauseState, self.request("POST", path, json=members(reason=reason)))

    def resume_step(self, workflow: str, step: str, *, reason: str | None = None) -> PauseState:
        path = self._in_app("workflows", workflow, "steps", step, "resume")
        return cast(PauseState, self.request("POST", path, json=members(reason=reason)))

    def set_trigger_secret(
        self,
        name: str,
        value: str,
        *,
        rollover_seconds: int | None = None,
        reason: str | None = None,
    ) -> None:
        body = members(value=value, rollover_seconds=rollover_seconds, reason=reason)
        self.request("PUT", self._in_app("trigger-secrets", name), json=body)

    def list_trigger_secrets(self) -> Iterator[TriggerSecret]:
        return self.pages(self._in_app("trigger-secrets"))

    def delete_trigger_secret(self, name: str, *, reason: str | None = None) -> None:
        self.request("DELETE", self._in_app("trigger-secrets", name), json=members(reason=reason))

    def list_deliveries(
        self, *, workflow: str | None = None, outcome: str | None = None, run_id: str | None = None
    ) -> Iterator[DeliverySummary]:
        query = members(workflow=workflow, outcome=outcome, run_id=run_id)
        return self.pages(self._in_app("deliveries"), query)

    def get_delivery(self, delivery_id: str) -> Delivery:
        return cast(Delivery, self.request("GET", self._in_app("deliveries", delivery_id)))

    def replay_delivery(self, delivery_id: str) -> DeliverySummary:
        path = self._in_app("deliveries", delivery_id, "replay")
        return cast(DeliverySummary, self.request("POST", path))

    def delete_delivery(self, delivery_id: str) -> None:
        self.request("DELETE", self._in_app("deliveries", delivery_id))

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

    def complete_task(
        self,
        task_id: str,
        attempt_token: str,
        output: Any = None,
        *,
        state: Mapping[str, Any] | None = None,
    ) -> None:
        body = members(attempt_token=attempt_token, output=output, state=state)
        self.request("POST", self._in_app("tasks", task_id, "complete"), json=body, repeatable=True)

    def complete_tasks(self, items: Sequence[Completion]) -> list[CompletionResult]:
        """Up to 100. One that is refused raises nothing: its result, in the same place, says so."""
        path, body = self._in_app("tasks", "complete"), {"items": [members(**i) for i in items]}
        return self._items(self.request("POST", path, json=body, repeatable=True))

    def fail_task(
        self,
        task_id: str,
        attempt_token: str,
        message: str,
        *,
        retryable: bool = True,
        retry_after_seconds: float = 0,
    ) -> None:
        error = members(
            message=message, retryable=retryable, retry_after_seconds=retry_after_seconds
        )
        body = members(attempt_token=attempt_token, error=error)
        self.request("POST", self._in_app("tasks", task_id, "fail"), json=body, repeatable=True)

    def heartbeat_task(
        self, task_id: str, attempt_token: str, *, timeout: float | None = None
    ) -> str:
        """Returns when the attempt will expire if nothing more is heard."""
        path, body = self._in_app("tasks", task_id, "heartbeat"), {"attemptToken": attempt_token}
        reply = self.request("POST", path, json=body, timeout=timeout, repeatable=True)
        return cast(str, reply["expiresAt"])

"""Registering workflows, and pausing their steps."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, cast

from foliot_sdk.client.routes import listing, route
from foliot_sdk.client.transport import Transport, members
from foliot_sdk.replies import (
    Deployed,
    LimitInUse,
    PauseState,
    Registration,
    Workflow,
    WorkflowSummary,
)


class WorkflowRoutes(Transport):
    @route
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

    @route
    def deploy_workflows(
        self,
        files: Iterable[str | Mapping[str, Any]],
        *,
        prune: bool = False,
        dry_run: bool = False,
    ) -> Deployed:
        """All or none. Each of `files` is a file's text, or the same as a dictionary."""
        texts = [file if isinstance(file, str) else json.dumps(dict(file)) for file in files]
        body = {"files": texts, "prune": prune, "dryRun": dry_run}
        path = self._in_app("workflows")
        return cast(Deployed, self.request("PUT", path, json=body, repeatable=True))

    @route
    def get_workflow(self, workflow: str, *, version: int | None = None) -> Workflow:
        path = self._in_app("workflows", workflow)
        return cast(Workflow, self.request("GET", path, query={"version": version}))

    @listing
    def list_workflows(self) -> Iterator[WorkflowSummary]:
        return self.pages(self._in_app("workflows"))

    @listing
    def list_limits(self, workflow: str, *, key: str | None = None) -> Iterator[LimitInUse]:
        return self.pages(self._in_app("workflows", workflow, "limits"), {"key": key})

    @route
    def delete_workflow(self, workflow: str) -> None:
        self.request("DELETE", self._in_app("workflows", workflow))

    @route
    def pause_step(self, workflow: str, step: str, *, reason: str | None = None) -> PauseState:
        path = self._in_app("workflows", workflow, "steps", step, "pause")
        return cast(PauseState, self.request("POST", path, json=members(reason=reason)))

    @route
    def resume_step(self, workflow: str, step: str, *, reason: str | None = None) -> PauseState:
        path = self._in_app("workflows", workflow, "steps", step, "resume")
        return cast(PauseState, self.request("POST", path, json=members(reason=reason)))

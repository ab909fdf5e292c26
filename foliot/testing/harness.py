"""What the `foliot` fixture gives a test."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Unpack
from urllib.parse import urlsplit

from foliot.common.clock import format_time, milliseconds, parse_time
from foliot.errors import StartupError
from foliot.testing.app import App, by_hand
from foliot.testing.deliveries import Delivered, Senders
from foliot.testing.runs import Run
from foliot.testing.server import Server
from foliot.workflows.files import read_workflow_files
from foliot.workflows.model.workflow import Workflow
from foliot_sdk import Steps, values
from foliot_sdk.client.runs import RunFilter
from foliot_sdk.running.signatures import with_typed_params

START = datetime(2030, 1, 1, tzinfo=UTC)


class Harness:
    """Every call returns once nothing more can happen without time passing."""

    def __init__(self, folders: Iterable[Path] = ()) -> None:
        """A relative path is looked for in `folders`, and then in the working directory."""
        self._folders = list(folders)
        self._server = Server(parse_time(START.isoformat()))
        self._app = App(self._server)
        self._senders = Senders()
        self._server.services.receiver.fetch = self._senders.fetch
        self._workflows: dict[str, Workflow] = {}
        self.client = self._app.client

    def close(self) -> None:
        self._server.close()

    @property
    def now(self) -> datetime:
        return datetime.fromisoformat(format_time(self._server.now))

    def load(
        self,
        *paths: str | os.PathLike[str],
        steps: Steps | None = None,
        secrets: Mapping[str, str] | None = None,
    ) -> None:
        """Register workflow files, or folders of them. Without `steps`, every task is held."""
        __tracebackhide__ = True
        modes = self._server.services.plugins.auth_modes
        try:
            for file in read_workflow_files(map(self._find, paths), modes):
                workflow, trigger = file.workflow, file.workflow.trigger
                made_up = trigger and self._senders.secrets_for(trigger, modes[trigger.auth_mode])
                self._server.register(file, {**(made_up or {}), **(secrets or {})})
                self._workflows[workflow.id] = workflow
                self._app.steps[workflow.id] = steps
        except StartupError as error:
            raise AssertionError(str(error)) from None

    def replace(
        self,
        step: str,
        function: Callable[..., Any] | None = None,
        *,
        call: str | None = None,
        output: Any = None,
        workflow: str | None = None,
    ) -> None:
        """From now on, do this step with `function`, or else complete it with `output`.

        With `call`, only the step's `task.run` of that name is replaced, and `function` gets its
        arguments.
        """
        __tracebackhide__ = True
        loaded = [each for each in self._workflows.values() if workflow in (None, each.id)]
        if not any(step in each.steps for each in loaded):
            raise AssertionError(f"No workflow that is loaded has a step '{step}'.")
        function = function or (lambda *_: output)
        if call is None:
            self._app.replacements[workflow, step] = with_typed_params(function, step)
        else:
            self._app.stand_ins.setdefault((workflow, step), {})[call] = function
        self._app.settle()

    def hold(self, step: str, *, workflow: str | None = None) -> None:
        """From now on, leave this step's attempts open for the test to answer."""
        __tracebackhide__ = True
        self.replace(step, by_hand, workflow=workflow)

    def replay_each_call(self) -> None:
        """From now on, hand a task back after every call, as a handler with no client does."""
        self._app.replays_each_call = True

    def follow(self, link: str, payload: Any = None) -> int:
        """Press the button on a link's page. Returns the status: 410 if the link is spent."""
        headers = {"Content-Type": "application/json"}
        body = None if payload is None else values.dumps(payload).encode()
        response = self._server.exchange("POST", urlsplit(link).path, headers, body)
        self._app.settle()
        return response.status

    def deliver(
        self, workflow: str, payload: Any, headers: Mapping[str, str] | None = None
    ) -> Delivered:
        """Sign and send a webhook. `payload` is JSON values, raw bytes, or the path of a file."""
        __tracebackhide__ = True
        mount = self._server.mounts.get(workflow)
        if mount is None:
            known = ", ".join(self._server.mounts) or "none"
            raise AssertionError(
                f"No workflow '{workflow}' with a trigger is loaded, only: {known}"
            )
        if isinstance(payload, str | os.PathLike):
            payload = self._find(payload).read_bytes()
        response = self._server.exchange(
            "POST", mount.address, *self._senders.signed(mount, payload, headers or {})
        )
        # Only the log speaks of this workflow alone, and whatever form the reply has.
        entry = self._server.last_delivery(workflow)
        self._app.settle()
        try:
            reply = json.loads(response.body)
        except ValueError:  # A trigger or its mode may have a reply of its own.
            reply = response.body.decode(errors="replace")
        is_named = entry.run_uuid and entry.run_uuid.encode() in response.body
        has_run = is_named or entry.outcome in ("accepted", "applied")
        run = self.run(entry.run_uuid) if has_run and entry.run_uuid else None
        return Delivered(response.status, reply, run, entry.outcome, entry.reason)

    def start(self, workflow: str, params: Any = None) -> Run:
        return self.run(self.client.start_run(workflow, params)["id"])

    def run(self, run_id: str) -> Run:
        return Run(self.client, self._app.tasks, run_id)

    def runs(self, **filters: Unpack[RunFilter]) -> list[Run]:
        """Oldest first."""
        return [self.run(run["id"]) for run in self.client.list_runs(**filters)][::-1]

    def advance(
        self,
        *,
        days: float = 0,
        hours: float = 0,
        minutes: float = 0,
        seconds: float = 0,
        to: datetime | None = None,
    ) -> None:
        """Move the clock, stopping at each timer, retry and tick on the way."""
        span = timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
        if to is not None:
            span += to - self.now
        if span < timedelta(0):
            raise ValueError(f"The clock only moves forward, and it is {self.now} already.")
        server, app = self._server, self._app
        end = server.now + milliseconds(span.total_seconds())
        app.settle()
        while server.now < end:
            server.now = min(server.next_due(app.would_claim) or end, end)
            app.settle()

    def _find(self, path: str | os.PathLike[str]) -> Path:
        places = (folder / path for folder in self._folders)
        return next((place for place in places if place.exists()), Path(path))

"""The handler of a `foliot dev`: a Python module, a command, or an address alone."""

import json
import signal
import socket
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from foliot.cli.develop import host
from foliot.cli.develop.children import Child, foreign_environ, python_module
from foliot.cli.develop.project import Workflows
from foliot.cli.develop.relay import start_relay

_PATIENCE_SECONDS = 2


@dataclass(frozen=True)
class Choice:
    """Either `steps`, or one or both of `command` and `url`."""

    steps: str | None = "handler:steps"
    command: str | None = None
    url: str | None = None
    restarts: bool = True


class Handler:
    def __init__(
        self, choice: Choice, folder: Path, listener: socket.socket, log: Callable[[str], None]
    ) -> None:
        """Pushes go to `listener` unless the choice has a URL, and queue there in a restart."""
        self.choice = choice
        self.url = choice.url or f"http://127.0.0.1:{listener.getsockname()[1]}/"
        self._folder = folder
        self._listener = listener
        self._log = log
        self._port = urlsplit(self.url).port
        self._child: Child | None = None
        if choice.command and not choice.url:
            self._port = start_relay(listener)

    @property
    def is_started(self) -> bool:
        return self._child is not None

    @property
    def status(self) -> int | None:
        """Once its process has ended by itself."""
        return self._child.status if self._child else None

    def start(self, workflows: Workflows, settings: Mapping[str, str]) -> None:
        environ = foreign_environ() | dict(settings)
        if command := self.choice.command:
            environ |= {"PORT": str(self._port)} if self._port else {}
            shell = ["/bin/sh", "-c", command]
            self._child = Child(shell, environ, self._log, folder=self._folder, is_shell=True)
        elif self.choice.steps:
            tasks = workflows.tasks()
            plan = host.Plan(
                handler=self.choice.steps,
                socket=self._listener.fileno(),
                tasks=[(workflow, step) for workflow, step, _ in tasks],
                pulls=any(kind == "pull" for *_, kind in tasks),
            )
            module = python_module(host.__name__, json.dumps(plan))
            self._child = Child(
                module, environ, self._log, folder=self._folder, sockets=[plan["socket"]]
            )

    def stop(self) -> None:
        if self._child:
            self._child.stop(signal.SIGTERM, _PATIENCE_SECONDS)
            self._child = None

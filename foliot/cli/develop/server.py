"""The server that `foliot dev` runs: `foliot serve` itself, on loopback."""

import os
import re
import signal
import threading
from collections.abc import Callable
from ipaddress import ip_network
from pathlib import Path
from urllib.parse import urlsplit

from foliot.cli.develop.children import Child, foreign_environ, python_module
from foliot.cli.develop.project import Workflows
from foliot.errors import StartupError

_PASSED_ON = ("FOLIOT_PUBLIC_URL", "FOLIOT_MAX_BODY_BYTES")
_PATIENCE_SECONDS = 5


class PortInUse(StartupError):
    def __init__(self, port: int) -> None:
        super().__init__(
            f"port {port} is already in use. Stop what is using it, or choose another with --port."
        )


def _ranges_for(handler_url: str) -> str:
    """The address in the URL. A name may stand for this machine, or for a public one."""
    try:
        return str(ip_network(urlsplit(handler_url).hostname or ""))
    except ValueError:
        return "127.0.0.1/32,::1/128"


class Server:
    def __init__(
        self, instance: Path, port: int, app: str, handler_url: str, log: Callable[[str], None]
    ) -> None:
        self._port = port
        self._log = log
        self._settings = {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | {
            "FOLIOT_INSTANCE_DIR": str(instance),
            "FOLIOT_APP": app,
            "FOLIOT_ENV": "development",
            "FOLIOT_HANDLER_URL": handler_url,
            "FOLIOT_HANDLER_ALLOW_CIDRS": _ranges_for(handler_url),
            "SCRIPT_NAME": "",
        }
        self._child: Child | None = None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self._port}"

    @property
    def is_running(self) -> bool:
        return self._child is not None and self._child.status is None

    def start(self, workflows: Workflows) -> None:
        """Raises `StartupError`. A port that was picked at the first start is kept."""
        listening, early = threading.Event(), list[str]()

        def on_line(line: str) -> None:
            if listening.is_set():
                self._log(line)
            elif found := re.search(r"Foliot is listening on \S+:(\d+)", line):
                self._port = int(found[1])
                listening.set()
            elif not line.startswith("Operator token"):
                early.append(line)

        files = map(str, workflows.sources)
        command = python_module("foliot", "serve", "--port", str(self._port), "--", *files)
        self._child = Child(
            command, foreign_environ() | workflows.secrets | self._settings, on_line
        )
        while not listening.wait(0.05):
            if not self.is_running:
                self.stop()
                if any("already in use" in line for line in early):
                    raise PortInUse(self._port)
                raise StartupError("\n".join(early).removeprefix("Error: ") or "the server ended")
        for line in early:
            self._log(line)

    def stop(self) -> None:
        if self._child:
            self._child.stop(signal.SIGINT, _PATIENCE_SECONDS)
            self._child = None

"""One sitting of `foliot dev`: a server and a handler, kept in step with a folder."""

import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

from foliot.cli import terminal
from foliot.cli.client.api import path
from foliot.cli.develop.feed import Feed
from foliot.cli.develop.handlers import Choice, Handler
from foliot.cli.develop.project import Project, Workflows
from foliot.cli.develop.server import Server
from foliot.cli.develop.wiring import Wiring
from foliot.cli.instance import DevServer, generated_token
from foliot.errors import StartupError
from foliot.startup import FILE_ACTOR
from foliot_sdk import Client, FoliotError

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_LOOK_SECONDS = 0.25


def develop(
    folder: Path,
    instance: Path,
    *,
    port: int,
    app: str,
    handler: Choice | None = None,
    when_ready: Callable[[str], None] = lambda url: None,
) -> None:
    """Until a signal. Raises `StartupError` only if the first start fails."""
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: sys.exit(0))
    with ExitStack() as stack:
        wiring = stack.enter_context(closing(Wiring(instance)))
        # Held here, so that pushes queue while the handler restarts.
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=512))
        session = _Session(folder, instance, wiring, listener, port, app, handler or Choice())
        stack.callback(session.stop)
        when_ready(session.start())
        while True:
            time.sleep(_LOOK_SECONDS)
            session.look()


class _Session:
    def __init__(
        self,
        folder: Path,
        instance: Path,
        wiring: Wiring,
        listener: socket.socket,
        port: int,
        app: str,
        handler: Choice,
    ) -> None:
        self._project = Project(folder, instance)
        self._instance = instance
        self._wiring = wiring
        self._app = app
        self._feed = Feed(app)
        self._handler = Handler(handler, folder, listener, partial(self._feed.add, "handler"))
        self._server = Server(
            instance, port, app, self._handler.url, partial(self._feed.add, "server")
        )
        self._workflows = Workflows()
        self._is_broken = False
        self._handler_settings: dict[str, str] = {}
        self._client: Client | None = None

    def start(self) -> str:
        """Returns the server's address."""
        self._workflows = self._read_workflows() or Workflows()
        client = self._start_server()
        facts = {
            "Address:": client.url,
            "Console:": f"{client.url}/console/",
            "Operator token:": self._handler_settings["FOLIOT_TOKEN"],
            "To start a run:": self._project.send_command(self._workflows),
        }
        if not (self._handler.choice.steps or self._handler.choice.command):
            file = self._wiring.write_handler_settings(self._handler_settings)
            facts["Your handler:"] = f"start it with the variables in {file}"
        terminal.show(*(f"{name:17}{value}" for name, value in facts.items() if value), "")
        self._say_workflows(client)
        self._handler.start(self._workflows, self._handler_settings)
        return client.url

    def stop(self) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        self._handler.stop()
        self._server.stop()

    def look(self) -> None:
        if self._client and not self._server.is_running:
            self._client = None
            self._handler.stop()
            self._say("The server has stopped. Save a file to start it again.", "red")
        if (status := self._handler.status) is not None:
            self._handler.stop()
            self._say(f"The handler ended with status {status}. Save it to start it again.", "red")
        if self._client:
            with suppress(FoliotError):
                self._feed.fetch(self._client)
        self._feed.show()
        if changed := self._project.changes():
            # An editor may save in several writes.
            time.sleep(0.05)
            self._reload(changed | self._project.changes())

    def _say(self, words: str, style: str = "") -> None:
        self._feed.add("dev", words, style)
        self._feed.show()

    def _reload(self, changed: set[Path]) -> None:
        choice, was_broken = self._handler.choice, self._is_broken
        is_code = partial(self._project.is_code, only_python=bool(choice.steps))
        code_changed = choice.restarts and any(map(is_code, changed))
        workflows = self._read_workflows() or self._workflows
        if workflows.sources != self._workflows.sources or self._client is None:
            self._workflows, self._client = workflows, None
            self._handler.stop()
            self._server.stop()
            try:
                self._say_workflows(self._start_server())
            except (StartupError, FoliotError) as error:
                self._say(f"The server cannot start: {error}\nSave a file to try again.", "red")
                return
        elif was_broken and not self._is_broken:
            self._say_workflows(self._client)
        if code_changed or not self._handler.is_started:
            self._handler.stop()
            self._handler.start(self._workflows, self._handler_settings)

    def _read_workflows(self) -> Workflows | None:
        try:
            workflows = self._project.read_workflows(self._wiring.secret_for)
        except StartupError as error:
            self._is_broken = True
            meanwhile = "The last good version goes on." if self._workflows.files else ""
            self._say(f"{error}\nWaiting for that to be put right. {meanwhile}".strip(), "red")
            return None
        self._is_broken = False
        return workflows

    def _start_server(self) -> Client:
        self._server.start(self._workflows)
        url, token = self._server.url, generated_token(self._instance) or ""
        client = Client(url, token, self._app, retries=0)
        if not self._handler_settings:
            reveal = path("apps", self._app, "signing-secret", "reveal")
            revealed = client.request("POST", reveal, json={"reason": "foliot dev"})
            self._handler_settings = {
                "FOLIOT_URL": url,
                "FOLIOT_TOKEN": token,
                "FOLIOT_APP": self._app,
                "FOLIOT_SIGNING_SECRET": revealed["signingSecret"],
            }
        keys = {owner: pair.private_key for owner, pair in self._project.key_pairs.items()}
        self._wiring.announce(DevServer(url, self._app, self._workflows.secrets, keys))
        self._client = client
        return client

    def _say_workflows(self, client: Client) -> None:
        ids = {file.workflow.id for file in self._workflows.files}
        for workflow in list(client.pages(path("apps", self._app, "workflows"))):
            name, address = workflow["id"], path("apps", self._app, "workflows", workflow["id"])
            if name in ids:
                trigger = f", at {workflow['triggerPath']}" if workflow["triggerPath"] else ""
                self._say(f"Serving {name}, version {workflow['version']}{trigger}")
            elif ids and client.request("GET", address)["createdBy"] == FILE_ACTOR:
                # Or its schedule would go on starting runs.
                client.request("DELETE", address)
                self._say(f"Removed {name}, whose file has gone")

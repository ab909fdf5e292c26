"""`kill -9` of the server, or of the handler, at random moments of looping functions."""

import os
import signal
import socket
import sys
import time
from collections import Counter
from contextlib import ExitStack

import pytest

from foliot_sdk import Client
from tests.faults import looping_handler
from tests.faults.shop import PATIENCE
from tests.faults.storm import assert_no_traceback, skip_the_silence, wait_until_serving
from tests.sdk.hosting import new_app, push_to
from tests.support.forms import short_form_on
from tests.support.process import Process

AGAIN = {"retry": {"max_attempts": 1000, "backoff": "fixed", "base_delay_ms": 20}}
PUSHED = {"plain": AGAIN, "branched": AGAIN}
PULLED = {"pulled": {"dispatch": "pull", "heartbeat_seconds": 2, **AGAIN}}


class Site:
    """A server, and two apps: one whose handler has a client, and one whose handler has none."""

    def __init__(self, stack, serve, folder):
        self._stack, self._serve, self._folder = stack, serve, folder
        self.notes = folder / "notes"
        self.notes.touch()
        self.servers = [serve()]
        self.clients = [new_app(self.servers[0]) for _ in range(2)]
        self._listeners, self._handlers = {}, {}
        for client, steps in zip(self.clients, (PUSHED | PULLED, PUSHED), strict=True):
            self._listeners[client] = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            push_to(client, f"http://127.0.0.1:{self._listeners[client].getsockname()[1]}")
            client.register_workflow(
                "nap", {"id": "nap", "steps": {"a": {"sleep": {"seconds": 0.01}}}}
            )
            client.register_workflow("loops", {"id": "loops", "steps": steps})
        self._start_handlers()

    def _start_handlers(self):
        for client, listener in self._listeners.items():
            env = {
                "NOTES": str(self.notes),
                "FOLIOT_SIGNING_SECRET": client.reveal_signing_secret("test"),
            }
            if client is self.clients[0]:
                env |= {
                    "FOLIOT_URL": client.url,
                    "FOLIOT_TOKEN": client._token,
                    "FOLIOT_APP": client.app,
                }
            command = [sys.executable, looping_handler.__file__, str(listener.fileno())]
            handler = Process(command, self._folder, env=env, pass_fds=[listener.fileno()])
            self._handlers[client] = self._stack.enter_context(handler)
        for handler in self._handlers.values():
            handler.wait_for_log("ready")

    def kill(self, victim):
        if victim == "server":
            self.servers[-1].kill()
            self.servers.append(self._serve("--port", self.servers[0].process.port))
            wait_until_serving(self.servers[-1])
        else:
            for handler in self._handlers.values():
                os.kill(handler.pid, signal.SIGKILL)
            self._start_handlers()
        for client in self.clients:
            client.close()

    def lines(self):
        return [line.split() for line in self.notes.read_text().splitlines()]

    def wait_for_work(self, calls):
        """Counts by size, since the file grows long."""
        size, give_up_at = self.notes.stat().st_size + calls * 140, time.monotonic() + PATIENCE
        while self.notes.stat().st_size < size:
            assert time.monotonic() < give_up_at
            time.sleep(0.002)


def recorded_by(client: Client, run_id):
    """Each run call's output, by its id, once the run has ended as it should."""
    run = client.get_run(run_id, wait_seconds=30)
    run = client.get_run(run_id, wait_seconds=30) if run["status"] == "running" else run
    assert run["status"] == "completed", run
    recorded = {}
    for name, step in run["steps"].items():
        calls = list(client.list_calls(run_id, name))
        outputs = {call["id"]: call["output"][1] for call in calls if call["kind"] == "run"}
        assert {call["status"] for call in calls} == {"completed"}
        assert outputs == dict(step["output"]) and len(outputs) == looping_handler.ROUNDS
        recorded |= outputs
    return recorded


@short_form_on("postgres")
@pytest.mark.parametrize("victim", ["server", "handler"])
def test_no_recorded_call_is_repeated_or_lost(request, serve, database, tmp_path, chance, victim):
    kills, runs = max(request.config.getoption("kills") // 4, 2), []
    with ExitStack() as stack:
        site = Site(stack, serve, tmp_path)
        for _ in range(kills):
            runs += [(client, client.start_run("loops")["id"]) for client in site.clients * 2]
            site.wait_for_work(chance.randint(1, 12))
            site.kill(victim)
            if victim == "server":
                skip_the_silence(database)
        recorded = {key: value for run in runs for key, value in recorded_by(*run).items()}
        for client in site.clients:
            assert len(list(client.list_runs(workflow="nap"))) == sum(
                len(run["steps"]) for run in client.list_runs(workflow="loops")
            )

    passed, done = set(), Counter()
    for verb, call_id, value in site.lines():
        if verb == "did":
            assert call_id not in passed, "work was done again after the code had gone past it"
            done[call_id] += 1
        else:
            assert value == recorded[call_id], "the code went on with a result that was then lost"
            passed.add(call_id)
    assert passed == set(recorded)
    assert_no_traceback(*site.servers)
    again = done.total() - len(done)
    print(f"{kills} kills of the {victim}: {len(recorded)} calls, {again} cut off and done again")

"""An app of a real server, whose steps one of the SDKs does in a process of its own."""

import itertools
import json
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import urllib3
from standardwebhooks import Webhook

from tests.support.client import Answer
from tests.support.node import BUILT_TESTS, require_typescript
from tests.support.process import Process
from tests.support.raw import PATIENCE

COMMANDS = {
    "python": [sys.executable, Path(__file__).with_name("app.py")],
    "typescript": ["node", BUILT_TESTS / "app.js"],
}
# With no client, each call ends the send and the function is replayed.
WAYS = ("push", "push with a client", "pull")
BRISK = {"max_attempts": 2, "base_delay_ms": 1}

_numbers = itertools.count()


def eventually(read):
    give_up_at = time.monotonic() + PATIENCE
    while not (found := read()):
        assert time.monotonic() < give_up_at
        time.sleep(0.01)
    return found


class App:
    def __init__(self, server, folder, sdk, way):
        if sdk == "typescript":
            require_typescript()
        self.sdk, self.way, self._folder = sdk, way, folder
        self.api = server.new_app(f"app{next(_numbers)}", "http://127.0.0.1:9/")
        self.secret = self.api.signing_secret()
        self._env = {"FOLIOT_SIGNING_SECRET": self.secret}
        if way != "push":
            self._env |= {"FOLIOT_URL": server.url, "FOLIOT_APP": self.api.id}
            self._env["FOLIOT_TOKEN"] = self.api.key
        self.process = None

    def launch(self, **env):
        self.close()
        command = [*COMMANDS[self.sdk], self.way.split()[0]]
        self.process = Process(command, self._folder, env=self._env | env)
        self.url = self.process.wait_for_log(r"Ready(?: at (\S+))?\n")[1]
        if self.url:
            self.api.patch("", {"handlerBaseUrl": self.url + "/"}).expect(200)
        return self

    def close(self):
        if self.process:
            self.process.__exit__()

    def task(self, **keys):
        """The keys of a step that this app's process does."""
        return {"dispatch": self.way.split()[0], "retry": BRISK, **keys}

    def start(self, step, params=None, **keys):
        self.api.register({step: self.task(signals=["go", "other"], **keys)})
        return self.api.start(params)

    def ended(self, run_id):
        """The one step of the run."""
        [step] = self.api.ended(run_id)["steps"].values()
        return step

    def do(self, step, params=None, **keys):
        return self.ended(self.start(step, params, **keys))

    def until_waiting_for(self, run_id, call):
        def is_waiting():
            [step] = self.api.run(run_id)["steps"].values()
            return ((step["waiting"] or {}).get("call") or {}).get("name") == call

        eventually(is_waiting)

    def signal(self, run_id, name, payload=None):
        self.api.post(f"/runs/{run_id}/signals/{name}", {"payload": payload}).expect(202)

    def calls(self, run_id, step):
        return self.api.items(f"/runs/{run_id}/steps/{step}/calls")

    def notes(self, run_id):
        file = self._folder / run_id
        return file.read_text().splitlines() if file.exists() else []

    def until_noted(self, run_id, words):
        eventually(lambda: words in self.notes(run_id))

    def open_gate(self, run_id):
        (self._folder / f"{run_id}.open").touch()

    def signed(self, body, *, secret=None, age=0):
        at = datetime.now(UTC) - timedelta(seconds=age)
        return {
            "Content-Type": "application/json",
            "webhook-id": "msg_1",
            "webhook-timestamp": str(int(at.timestamp())),
            "webhook-signature": Webhook(secret or self.secret).sign("msg_1", at, body.decode()),
        }

    def push(self, body, headers=None, path="/", method="POST"):
        """As the server would, but with whatever the test wants in it."""
        headers = self.signed(body) if headers is None else headers
        with urllib3.PoolManager(retries=False, timeout=PATIENCE) as pool:
            reply = pool.request(method, self.url + path, body=body, headers=headers)
        return Answer(reply.status, reply.headers, reply.data)


def task_body(step, run_id="run", seconds=60, **members):
    task = {
        "taskId": "task",
        "attempt": 1,
        "attemptToken": "token",
        "deadline": (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat(),
        "appId": "app",
        "workflow": "flow",
        "version": 1,
        "runId": run_id,
        "step": step,
        "params": {},
        "state": {},
        "inputs": {},
        "signals": ["go", "other"],
    }
    return json.dumps(task | members, ensure_ascii=False).encode()

"""Calling the API, the same way whether it is in this process or behind a socket."""

import json
from dataclasses import dataclass

from tests.support.databases import OPERATOR_TOKEN


@dataclass
class Answer:
    status: int
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body) if self.body else None

    def expect(self, status):
        assert self.status == status, self.body
        return self.json


class Client:
    """`send(method, path, headers, body)` returns an `Answer`."""

    def __init__(self, send, token=OPERATOR_TOKEN, prefix=""):
        self._send = send
        self.token = token
        self.prefix = prefix

    def using(self, token):
        return Client(self._send, token, self.prefix)

    def request(self, method, path, body=None, headers=None):
        """`body` is sent as JSON unless it is bytes."""
        sent = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        if body is not None:
            sent["Content-Type"] = "application/json"
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
        return self._send(method, self.prefix + path, sent | (headers or {}), body)

    def get(self, path):
        return self.request("GET", path)

    def post(self, path, body=None, headers=None):
        return self.request("POST", path, body, headers)

    def put(self, path, body=None, headers=None):
        return self.request("PUT", path, body, headers)

    def patch(self, path, body=None):
        return self.request("PATCH", path, body)

    def delete(self, path, body=None):
        return self.request("DELETE", path, body)

    def items(self, path):
        """Every page of a list."""
        found, page = [], self.get(path).expect(200)
        while True:
            found += page["items"]
            if page["nextCursor"] is None:
                return found
            joint = "&" if "?" in path else "?"
            page = self.get(f"{path}{joint}cursor={page['nextCursor']}").expect(200)

    def deliver(self, path, body, headers=None):
        return Client(self._send, None).post(path, body, headers)

    def app(self, app_id):
        return AppClient(self._send, self.token, app_id)

    def new_app(self, name="shop", handler_url="https://handler.example/tasks"):
        made = self.post("/apps", {"name": name, "handlerBaseUrl": handler_url}).expect(201)
        app = self.app(name)
        app.key = made["apiKey"]
        return app


class AppClient(Client):
    """Paths are relative to the app's."""

    def __init__(self, send, token, app_id):
        super().__init__(send, token, f"/apps/{app_id}")
        self.id = app_id

    def using(self, token):
        return AppClient(self._send, token, self.id)

    def register(self, steps, workflow="flow", **more):
        answer = self.put(f"/workflows/{workflow}", {"id": workflow, "steps": steps, **more})
        assert answer.status in (200, 201), answer.body
        return answer.json

    def start(self, params=None, workflow="flow", **more):
        body = {"workflow": workflow, "params": params or {}, **more}
        return self.post("/runs", body).expect(201)["id"]

    def run(self, run_id):
        return self.get(f"/runs/{run_id}").expect(200)

    def ended(self, run_id):
        run = self.get(f"/runs/{run_id}?waitSeconds=30").expect(200)
        assert run["status"] != "running", run
        return run

    def statuses(self, run_id):
        return {name: step["status"] for name, step in self.run(run_id)["steps"].items()}

    def history(self, run_id):
        return self.items(f"/runs/{run_id}/history?limit=500")

    def signing_secret(self):
        return self.post("/signing-secret/reveal", {"reason": "test"}).expect(200)["signingSecret"]

    def claim(self, **body):
        return self.post("/tasks/claim", body).expect(200)["items"]

    def answer(self, task, verb="complete", **body):
        return self.post(
            f"/tasks/{task['taskId']}/{verb}", {"attemptToken": task["attemptToken"], **body}
        )

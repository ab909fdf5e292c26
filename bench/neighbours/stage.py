"""What a load is given: a server to call, apps to make, and a way to mark the part that counts."""

import asyncio
import itertools
import time
from contextlib import closing, contextmanager

import urllib3

from bench.http import Connection
from bench.neighbours import probe
from bench.usage import cpu_seconds
from tests.support.client import Answer, Client

_TRY_AGAIN = (408, 429, 503)
_RETRY_SECONDS = 1


class Stage:
    def __init__(self, server, environ, handler_url, waiting_probe, outcome):
        self.server, self.environ, self.outcome = server, environ, outcome
        self.api = Client(self._send)
        self.handler_url, self._probe = handler_url, waiting_probe
        self._pool = urllib3.PoolManager(maxsize=64, retries=False, timeout=None)
        self._numbers = itertools.count()

    def new_workspace(self):
        team = {"name": f"Team {next(self._numbers)}", "ownerEmail": "owner@example.com"}
        return self.api.post("/workspaces", team).expect(201)["id"]

    def new_app(self, workspace=None, handler_url=None):
        """In the built-in workspace and with the busy handler, unless told otherwise."""
        path = f"/workspaces/{workspace}/apps" if workspace else "/apps"
        settings = {
            "name": f"app{next(self._numbers)}",
            "handlerBaseUrl": handler_url or self.handler_url,
        }
        made = self.api.post(path, settings).expect(201)
        app = self.api.app(made["id"]).using(made["apiKey"])
        app.key = made["apiKey"]
        return app

    def add_quiet_app(self, handler_url):
        self._quiet = self.new_app(self.new_workspace(), handler_url)
        self._quiet.register(probe.STEPS, workflow=probe.WORKFLOW)
        self._quiet.ended(self._quiet.start(workflow=probe.WORKFLOW))

    @contextmanager
    def measured(self):
        """Around the load itself, without its set-up and its checks. The probe runs meanwhile."""
        started, cpu_before = time.perf_counter(), cpu_seconds(self.server.pid)
        self._probe.start(self.server.url, self._quiet)
        yield
        self.outcome.seconds = time.perf_counter() - started
        self.outcome.cpu_seconds = cpu_seconds(self.server.pid) - cpu_before
        self._probe.stop()

    def wait_for(self, is_so):
        started = time.monotonic()
        while not is_so():
            assert not self.server.out_of_time
            # Ever less often, so that asking adds little to either the time or the CPU.
            time.sleep(min(0.02 + (time.monotonic() - started) / 20, 0.5))

    def wait_until_idle(self, *apps):
        """Without reading any run, which may be huge."""
        for app in apps:
            self.wait_for(lambda app=app: running(app) == 0)

    def _send(self, method, path, headers, body):
        """Counts each refusal and tries again, as a client should."""
        while True:
            reply = self._pool.request(method, self.server.url + path, body=body, headers=headers)
            self.outcome.load_statuses.append(reply.status)
            if reply.status not in _TRY_AGAIN:
                return Answer(reply.status, reply.headers, reply.data)
            time.sleep(_RETRY_SECONDS)

    async def post_alone(self, path, body, headers=None):
        """The same on a connection of its own, for loads that make hundreds of calls at once."""
        while True:
            connection = await Connection.open(self.server.port)
            with closing(connection.transport):
                status, reply = await connection.request("POST", path, body, headers)
            self.outcome.load_statuses.append(status)
            if status not in _TRY_AGAIN:
                return Answer(status, {}, reply)
            await asyncio.sleep(_RETRY_SECONDS)

    def close(self):
        self._pool.clear()


def running(app):
    return app.get("/health").expect(200)["running"]

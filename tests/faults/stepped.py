"""A whole server process within the test, whose duties move only when the test says."""

import json
from types import SimpleNamespace

import gevent

from foliot.dispatch.duty import Duty
from foliot.dispatch.pushing import sender
from foliot.egress.client import Answer, HandlerClient
from foliot.engine.outlet import Outlet


class Stepped:
    """The real duties and sender on the clock of `local`. Pushes reach `respond` with no socket."""

    def __init__(self, local, monkeypatch, respond):
        self._local = local
        self.respond = respond
        monkeypatch.setattr(Duty, "run_for_ever", lambda duty: self.duties.append(duty))
        monkeypatch.setattr(HandlerClient, "prepare", self._prepare)
        monkeypatch.setattr(sender, "POLL_SECONDS", 0)
        self.start()

    def start(self):
        self.duties = []
        self._local.engine.outlet.close()
        self._local.services.start()
        while not self._local.engine.outlet.is_open:
            gevent.sleep(0.001)
        self._sender = self._local.services._dispatcher._sender

    def crash(self):
        """Pushes in flight and their slots are forgotten, and a new process takes over."""
        self._sender.close()
        self._local.engine.outlet = Outlet(self._local.services.settings.max_pushes)
        self.start()

    def tick(self, seconds=2):
        self._local.now += round(seconds * 1000)
        for duty in self.duties:
            duty._safe_tick()
            self._sender.wait_for_pushes()

    def _prepare(self, method, url, body, headers, timeout, max_bytes, done):
        def exchange():
            try:
                heard = self._post(body)
            except Exception as error:
                heard = error
            done(heard)

        task = gevent.Greenlet(exchange)
        return SimpleNamespace(start=task.start, cancel=lambda: task.kill(block=False))

    def _post(self, body):
        result = self.respond(json.loads(body))
        status, answer, _ = result if isinstance(result, tuple) else (200, result, {})
        return Answer(status, json.dumps(answer).encode() if answer else b"", False, None)

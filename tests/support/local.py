"""The whole app in this process, on a real database and a clock that the test moves."""

import json
from copy import copy

from foliot.app import create_app, serve_from, services_of
from foliot.common.clock import system_clock
from foliot.dispatch.dispatcher import duties_of_runs
from foliot.dispatch.duty import tick_each
from foliot.dispatch.pushing.answers import read_answer
from foliot.egress.client import Answer as HandlerAnswer
from foliot.services import Services
from foliot.settings import Settings
from foliot.startup import prepare
from foliot.testing.held_pushes import HeldPushes
from tests.support.client import Answer, Client

_described = {}


def _flask_app(settings, prepared, clock):
    """Compiling and describing the routes is most of a start, so apps with the same ones share."""
    routes = bool(settings.clerk_webhook_secret)
    if routes not in _described:
        _described[routes] = create_app(settings, prepared, clock)
        return _described[routes]
    app = copy(_described[routes])
    app.extensions = dict(app.extensions)
    return serve_from(app, Services(settings, prepared, clock))


class Local(Client):
    def __init__(self, environ):
        super().__init__(self._through_flask)
        self.now = system_clock()
        settings = Settings.from_environ(environ)
        self.flask = _flask_app(settings, prepare(settings, bind_hosts=[]), lambda: self.now)
        self.services = services_of(self.flask)
        self.store, self.engine = self.services.store, self.services.engine
        self.held = HeldPushes(self.store, self.engine)
        self.duties = duties_of_runs(self.store, self.engine)
        self._tasks = {}

    def _through_flask(self, method, path, headers, body):
        response = self.flask.test_client(use_cookies=False).open(
            path, method=method, headers=headers, data=body
        )
        return Answer(response.status_code, response.headers, response.data)

    def close(self):
        self.services.stop(0)

    def advance(self, seconds=0):
        """Move the clock, and do what the background duties then would."""
        self.now += round(seconds * 1000)
        while tick_each(self.duties):
            pass

    def duty(self, kind):
        return next(duty for duty in self.duties if isinstance(duty, kind))

    def pushes(self):
        """The tasks that were pushed and are not answered yet."""
        self.advance()
        for push in self.held.sent:
            if push.task.token not in self._tasks:
                self._tasks[push.task.token] = self.held.body_of(push)
        bodies = (self._tasks[push.task.token] for push in self.held.sent)
        return [json.loads(body) for body in bodies if body]

    def pushed(self, step, index=None):
        """The newest unanswered push of this step."""
        tasks = [t for t in self.pushes() if t["step"] == step and index in (None, t.get("index"))]
        assert tasks, f"{step} was not pushed: {[task['step'] for task in self.pushes()]}"
        return tasks[-1]

    def reply(self, task, status=200, body=None, retry_after=None):
        """Answer a push as its handler. `task` may be a step's name."""
        body = body if isinstance(body, bytes) else json.dumps(body).encode() if body else b""
        self.end_push(task, read_answer(HandlerAnswer(status, body, False, retry_after)))

    def end_push(self, task, result):
        token = (self.pushed(task) if isinstance(task, str) else task)["attemptToken"]
        [push] = [push for push in self.held.sent if push.task.token == token]
        self.held.answer(push, result)

    def complete(self, *tasks, **answer):
        for task in tasks:
            self.reply(task, 200, answer)

    def fail(self, task, message="broken", *, retryable=False):
        self.reply(task, 500, {"error": {"message": message, "retryable": retryable}})

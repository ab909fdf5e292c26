"""The app's side: which function does a step, and getting its outcome back to the engine."""

import asyncio
import math
from collections.abc import Callable
from typing import Any

from foliot.dispatch.pushing.answers import MAX_ANSWER_BYTES, read_answer
from foliot.egress.client import Answer
from foliot.engine.outlet import Push
from foliot.testing.server import APP, ORIGIN, TOKEN, Server
from foliot_sdk import Client, Conflict, Defer, Steps, Task
from foliot_sdk.client.transport import Response
from foliot_sdk.running.attempt import Attempt
from foliot_sdk.running.outcomes import Outcome, StepFunction
from foliot_sdk.serving.pushes import reply_to
from foliot_sdk.serving.worker import send_outcome


def by_hand(task: Task) -> None:
    raise Defer


class _DirectClient(Client):
    def __init__(self, server: Server, after_change: Callable[[], None]) -> None:
        super().__init__(ORIGIN, TOKEN, APP, retries=0)
        self._server = server
        self._after_change = after_change

    def _exchange(
        self, method: str, target: str, headers: dict[str, str], body: bytes | None, timeout: float
    ) -> Response:
        response = self._server.exchange(method, target, headers, body)
        if method != "GET":
            self._after_change()
        return response


class App:
    def __init__(self, server: Server) -> None:
        self.client: Client = _DirectClient(server, self.settle)
        self.steps: dict[str, Steps | None] = {}
        """By workflow."""
        self.replacements: dict[tuple[str | None, str], StepFunction] = {}
        self.stand_ins: dict[tuple[str | None, str], dict[str, Callable[..., Any]]] = {}
        """For calls: by workflow and step, and then by name."""
        self.replays_each_call = False
        self.tasks: list[Task] = []
        self._server = server
        self._is_settling = False

    def settle(self) -> None:
        """Do everything that can be done without time passing."""
        if self._is_settling:  # A step has called the API.
            return
        self._is_settling = True
        try:
            is_busy = True
            while is_busy:
                while self._server.pushes:
                    self._answer(self._server.pushes[0])
                is_busy, claimed = self._server.do_duties(self.would_claim)
                for task in claimed:
                    self._work_on(task)
                is_busy = is_busy or bool(self._server.pushes)
        finally:
            self._is_settling = False

    def would_claim(self, workflow: str, step: str) -> bool:
        steps = self.steps.get(workflow)
        return bool(self._replacement(workflow, step) or not steps or steps.find(workflow, step))

    def _replacement(self, workflow: str, step: str) -> StepFunction | None:
        return self.replacements.get((workflow, step)) or self.replacements.get((None, step))

    def _call(self, task: Task) -> Outcome:
        self.tasks.append(task)
        steps = self.steps.get(task.workflow)
        usual = steps.function_for(task) if steps else by_hand
        function = self._replacement(task.workflow, task.step) or usual
        general, own = (self.stand_ins.get((of, task.step), {}) for of in (None, task.workflow))
        client = None if self.replays_each_call else self.client
        attempt = Attempt(function, task, math.inf, lambda: client, general | own)
        # Ctrl-C and `pytest.fail` are meant for the test.
        return attempt.run(catching=(Exception, SystemExit, asyncio.CancelledError))

    def _answer(self, push: Push) -> None:
        task = self._server.task_of(push.task)
        if task is None:
            self._server.answer(push, "interrupted")
            return
        reply = reply_to(self._call(Task.from_json(task)))
        delay = dict(reply.headers).get("Retry-After")
        is_cut = len(reply.body) > MAX_ANSWER_BYTES
        result = read_answer(
            Answer(reply.status, reply.body, is_cut, int(delay) if delay else None)
        )
        self._server.answer(push, result)

    def _work_on(self, claimed: dict[str, Any]) -> None:
        task = Task.from_json(claimed)
        try:
            send_outcome(self.client, task, self._call(task))
        except Conflict:
            task.abandoned.set()

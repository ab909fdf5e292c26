"""An app's step functions, and the ways to serve them."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, overload
from wsgiref.types import WSGIApplication

from foliot_sdk.client.clients import Client
from foliot_sdk.errors import FoliotError
from foliot_sdk.exceptions import Retry
from foliot_sdk.running.hooks import Context, Hook, as_context, within
from foliot_sdk.running.outcomes import StepFunction, log
from foliot_sdk.running.signatures import check, with_typed_params
from foliot_sdk.serving.pushes import Pushes
from foliot_sdk.serving.web import AsgiApp, flask_blueprint, wsgi_app
from foliot_sdk.serving.worker import Worker, work_on
from foliot_sdk.task import Task
from foliot_sdk.variables import setting

if TYPE_CHECKING:
    from flask import Blueprint

F = TypeVar("F", bound=StepFunction)
H = TypeVar("H", bound=Hook)

# Room for the largest task: 64 MiB of inputs, 20 MiB of parameters and state, an item of those,
# and 20 MiB of calls.
_MAX_BODY_BYTES = 128 * 1024 * 1024


class Steps:
    def __init__(
        self,
        signing_secret: str | None = None,
        *,
        client: Client | None = None,
        max_body_bytes: int = _MAX_BODY_BYTES,
    ) -> None:
        """Without `signing_secret`, FOLIOT_SIGNING_SECRET is read when a push arrives.

        Calls are recorded through `client`, or through one from the environment if FOLIOT_TOKEN
        is set. With neither, each call ends the send, and the function is replayed.
        """
        self._client = client
        self._functions: dict[tuple[str | None, str], StepFunction] = {}
        self._prepared: dict[tuple[str | None, str], StepFunction] = {}
        self._hooks: list[Context] = []
        self._pushes = Pushes(
            self.function_for, self._client_for_calls, signing_secret, max_body_bytes
        )

    @overload
    def step(self, name: F, /) -> F: ...
    @overload
    def step(
        self, name: str | None = None, /, *, workflow: str | None = None
    ) -> Callable[[F], F]: ...
    def step(
        self, name: F | str | None = None, /, *, workflow: str | None = None
    ) -> F | Callable[[F], F]:
        """Make a function the step of its name, or of `name`, in one workflow or in all."""

        def register(function: F) -> F:
            key = (workflow, name if isinstance(name, str) else function.__name__)
            if key in self._functions:
                raise ValueError(
                    f"there is already a function for step '{key[1]}'. "
                    "Rename one, or give each its workflow=."
                )
            check(function, key[1])
            self._functions[key] = function
            self._prepared[key] = with_typed_params(function, key[1])
            return function

        return register(name) if callable(name) else register

    def around(self, hook: H, /) -> H:
        """Run a generator around each task: the step runs at its `yield`, and may raise there.

        The first hook is the outermost. One that is async goes around async steps only.
        """
        self._hooks.append(as_context(hook))
        return hook

    def names(self) -> dict[str | None, list[str]]:
        """By workflow. Those that serve every workflow are under None."""
        names: dict[str | None, list[str]] = {}
        for workflow, name in self._functions:
            names.setdefault(workflow, []).append(name)
        return names

    def find(self, workflow: str, step: str) -> StepFunction | None:
        return self._functions.get((workflow, step)) or self._functions.get((None, step))

    def function_for(self, task: Task) -> StepFunction:
        """With the hooks around it. For an unknown step, one that says so."""
        known = self._prepared
        function = known.get((task.workflow, task.step)) or known.get((None, task.step))
        return within(self._hooks, function) if function else self._unknown

    def wsgi(self) -> WSGIApplication:
        """Takes pushes at any path."""
        return wsgi_app(self._pushes)

    def blueprint(self, name: str = "foliot") -> "Blueprint":
        """Takes pushes at the `url_prefix` that it is registered with."""
        return flask_blueprint(self._pushes, name)

    def asgi(self, *, threads: int = 40) -> AsgiApp:
        """Takes pushes at any path. Functions that are not async share `threads`."""
        return AsgiApp(self._pushes, threads)

    def worker(self, client: Client | None = None, concurrency: int = 1) -> Worker:
        """Claims the tasks of those of these steps that have `dispatch: pull`."""
        return Worker(
            self.names(), self.function_for, client or self._client or Client(), concurrency
        )

    def work_on(
        self, task: Task | Mapping[str, Any], function: StepFunction, client: Client | None = None
    ) -> None:
        """Do a task that was deferred or claimed, as a worker would: run `function`, and answer."""
        task = task if isinstance(task, Task) else Task.from_json(task)
        function = within(self._hooks, with_typed_params(function, task.step))
        work_on(task, function, client or self._client or Client(app=task.app_id))

    def _client_for_calls(self) -> Client | None:
        if self._client is None and setting(None, "FOLIOT_TOKEN"):
            try:
                self._client = Client()
            except FoliotError as error:
                log.warning("calls are recorded without a client: %s", error)
        return self._client

    def _unknown(self, task: Task) -> None:
        known = sorted({name for of, name in self._functions if of in (None, task.workflow)})
        # Retried, because a release of the handler that has it may be on its way.
        raise Retry(
            f"the handler has no function for step '{task.step}' of workflow '{task.workflow}'. "
            f"It has: {', '.join(known) or 'none'}."
        )

"""The process in which `foliot dev` runs a handler: `python -m` this, with a plan in JSON."""

import json
import logging
import os
import signal
import sys
import threading
import traceback
from importlib import import_module
from typing import TypedDict
from wsgiref.types import WSGIApplication

from werkzeug import Response
from werkzeug.serving import make_server

from foliot_sdk import Steps

_WORKER_CONCURRENCY = 4


class Plan(TypedDict):
    handler: str
    socket: int
    tasks: list[tuple[str, str]]
    """The workflow and name of each step that needs a function."""
    pulls: bool


class NoSteps(Exception):
    """The handler is not where it was looked for."""


def load_steps(handler: str) -> Steps:
    module, _, name = handler.partition(":")
    module, name = module.removesuffix(".py").replace("/", "."), name or "steps"
    sys.path.insert(0, os.getcwd())
    # Bytecode goes stale unnoticed when a file is saved twice in a second.
    sys.dont_write_bytecode = True
    try:
        steps = getattr(import_module(module), name, None)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        raise NoSteps(f"there is no {module}.py. Write it, or use --handler.") from None
    if not isinstance(steps, Steps):
        raise NoSteps(f"{module}.py has no `{name} = Steps()`. Add it, or use --handler.")
    return steps


def explain(error: BaseException) -> str:
    """Prints the user's part of the traceback, and returns its last line."""
    if isinstance(error, NoSteps):
        return str(error)
    report = traceback.TracebackException.from_exception(error)
    machinery = (__file__, "importlib")
    report.stack[:] = [f for f in report.stack if not any(m in f.filename for m in machinery)]
    print("".join(report.format()), end="")
    return f"{type(error).__name__}: {error}"


def refusing(message: str) -> WSGIApplication:
    """So that each run says what is wrong, and goes on once it is put right."""
    return Response(json.dumps({"error": {"message": message}}), 503, mimetype="application/json")


def serve(plan: Plan) -> None:
    worker = None
    try:
        steps = load_steps(plan["handler"])
    except (Exception, SystemExit) as error:
        problem = f"The handler cannot be loaded: {explain(error)}"
        print(problem)
        app = refusing(problem)
    else:
        app = steps.wsgi()
        worker = (
            steps.worker(None, _WORKER_CONCURRENCY) if plan["pulls"] and steps.names() else None
        )
        print("The handler is ready.")
        for workflow, step in plan["tasks"]:
            if steps.find(workflow, step) is None:
                print(f"It has no function for step '{step}' of {workflow}.")

    logging.basicConfig(format="%(message)s")
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    server = make_server("127.0.0.1", 0, app, threaded=True, fd=plan["socket"])
    server.daemon_threads = False  # type: ignore[attr-defined]  # Steps under way may finish.
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    threading.Thread(target=server.serve_forever, args=[0.05]).start()
    if worker:
        threading.Thread(target=worker.run).start()
    stopping.wait()
    if worker:
        worker.stop()
    server.shutdown()


if __name__ == "__main__":
    serve(json.loads(sys.argv[1]))

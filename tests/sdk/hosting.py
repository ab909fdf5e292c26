"""Real servers for the SDK's tests: Foliot, and each way to serve steps."""

import asyncio
import itertools
import socket
import threading
from contextlib import contextmanager
from datetime import UTC, datetime

from werkzeug.serving import make_server

from foliot_sdk import Client, Task
from foliot_sdk.running.attempt import Attempt
from foliot_sdk.running.threads import Threads
from tests.support.databases import OPERATOR_TOKEN, new_database
from tests.support.server import Server

WAYS_TO_RUN = {
    "this thread": Attempt.run_here,
    "another thread": lambda call: call.run_on(Threads(1)),
    "a server's loop": lambda call: asyncio.run(call.run_async(Threads(1))),
}

_numbers = itertools.count()


def new_task(step="a"):
    names = dict.fromkeys(["id", "attempt_token", "app_id", "workflow", "run_id"], "x")
    values = {"params": {}, "state": {}, "inputs": {}}
    return Task(step=step, attempt=1, version=1, deadline=datetime.now(UTC), **names, **values)


@contextmanager
def real_server(folder):
    with new_database(folder) as database, Server(folder, database) as server:
        yield server


def new_app(server):
    """A client that holds the key of a new app."""
    app = Client(server.url, OPERATOR_TOKEN).create_app(f"app{next(_numbers)}")
    return Client(server.url, app["apiKey"], app["id"])


def push_to(client, url):
    """Only an operator token may give a plain http address."""
    Client(client.url, OPERATOR_TOKEN, client.app).update_app(handler_base_url=url)


def start(client, steps, params=None, workflow="flow"):
    client.register_workflow(workflow, {"id": workflow, "steps": steps})
    return client.start_run(workflow, params)["id"]


def ended(client, run_id):
    run = client.get_run(run_id, wait_seconds=20)
    assert run["status"] != "running", run
    return run


def until(client, run_id, holds):
    for _ in range(1000):
        if holds(run := client.get_run(run_id, wait_seconds=0.02)):
            return run
    raise AssertionError(run)


@contextmanager
def serving_wsgi(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()


@contextmanager
def serving_asgi(app):
    import uvicorn

    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="on"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def working(worker):
    thread = threading.Thread(target=worker.run, daemon=True)
    thread.start()
    try:
        yield thread
    finally:
        worker.stop()
        thread.join(20)
        assert not thread.is_alive()

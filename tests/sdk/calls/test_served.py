"""Calls through real sockets: each way of serving, and a task that was deferred."""

import json
import queue
import socket
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from foliot_sdk import Client, Defer, Steps
from foliot_sdk.calls import journal
from tests.sdk.calls.functions import STYLES, result
from tests.sdk.hosting import ended, push_to, serving_asgi, serving_wsgi, start, working


@pytest.fixture
def host(client, monkeypatch):
    monkeypatch.delenv("FOLIOT_TOKEN", raising=False)
    with ExitStack() as stack:

        def host(function, way="wsgi", through=None):
            steps = Steps(client.reveal_signing_secret("test"), client=through)
            steps.step("a")(function)
            if way == "worker":
                stack.enter_context(working(steps.worker(client)))
            else:
                serving = (
                    serving_wsgi(steps.wsgi()) if way == "wsgi" else serving_asgi(steps.asgi())
                )
                push_to(client, stack.enter_context(serving))
            return steps

        yield host


def counting(sends, done):
    async def count(task):
        sends.append(task)
        for n in range(3):
            await result(task.run("count", done.append, n))
        await result(task.sleep("pause", 0.01))
        return "done"

    return count


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    ("way", "has_client"), [("wsgi", True), ("wsgi", False), ("asgi", True), ("worker", True)]
)
def test_a_loop_and_a_sleep(client, host, style, way, has_client):
    sends, done = [], []
    host(STYLES[style](counting(sends, done)), way, client if has_client else None)
    run_id = start(client, {"a": {"dispatch": "pull" if way == "worker" else "push"}})
    assert (ended(client, run_id)["steps"]["a"]["output"], done) == ("done", [0, 1, 2])
    assert len(sends) == (2 if has_client else 5)


def test_the_client_comes_from_the_environment_and_needs_no_app(client, host, monkeypatch):
    sends = []
    monkeypatch.setenv("FOLIOT_URL", client.url)
    monkeypatch.setenv("FOLIOT_TOKEN", client._token)
    monkeypatch.delenv("FOLIOT_APP", raising=False)
    host(counting(sends, []))
    assert (ended(client, start(client, {"a": None}))["status"], len(sends)) == ("completed", 2)


@pytest.mark.parametrize("style", STYLES)
def test_a_client_that_does_not_work_costs_only_replays(client, host, style):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = Client(f"http://127.0.0.1:{closed.getsockname()[1]}", "key", retries=0)
        for broken in (nowhere, Client(client.url, "a-wrong-key")):
            done = []
            host(STYLES[style](counting([], done)), through=broken)
            run = ended(client, start(client, {"a": {"retry": {"max_attempts": 1}}}))
            assert (run["status"], done) == ("completed", [0, 1, 2])


@pytest.mark.parametrize("style", STYLES)
def test_no_run_starts_in_the_second_half_of_a_send(client, host, style, monkeypatch):
    clock, sends = [0], []
    monkeypatch.setattr(journal, "time", SimpleNamespace(monotonic=lambda: clock[0]))

    def twenty_seconds():
        clock[0] += 20

    async def slow(task):
        sends.append(clock[0])
        for _ in range(5):
            await result(task.run("work", twenty_seconds))

    host(STYLES[style](slow), through=client)
    keys = {"timeout_seconds": 60, "retry": {"max_attempts": 1}}
    assert ended(client, start(client, {"a": keys}))["status"] == "completed"
    assert (sends, clock) == ([0, 40, 80], [100])


def test_a_deferred_task_makes_its_calls_elsewhere(client, host):
    jobs, done = queue.Queue(), []

    def enqueue(task):
        task.run("count", done.append, 0)
        jobs.put(json.dumps(task.to_json()))
        raise Defer

    steps = host(enqueue, through=client)
    run_id = start(client, {"a": None})
    for _ in range(2):
        steps.work_on(json.loads(jobs.get(timeout=20)), STYLES["plain"](counting([], done)))
    assert (ended(client, run_id)["steps"]["a"]["output"], done) == ("done", [0, 1, 2])

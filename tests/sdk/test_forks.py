"""What was made, and used, before a fork works on both sides of it."""

import asyncio
import multiprocessing
import os
import sys
import threading

import pytest

from foliot_sdk import Steps
from tests.sdk.hosting import ended, push_to, serving_asgi, serving_wsgi, start, working

# Python warns of a fork beside threads, which is the case under test.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")

ONCE = {"retry": {"max_attempts": 1}}
PULL = ONCE | {"dispatch": "pull"}


def in_children(*functions):
    forking = multiprocessing.get_context("fork")
    children = [forking.Process(target=function, daemon=True) for function in functions]
    for child in children:
        child.start()
    for child in children:
        child.join(30)
        child.kill()
    assert [child.exitcode for child in children] == [0] * len(children)


def test_each_process_gets_its_own_replies(client):
    start(client, {"a": PULL})

    def order():
        for number in range(10):
            params = {"order": f"{os.getpid()}-{number}"}
            assert client.start_run("flow", params)["params"] == params
        client.close()

    in_children(*[order] * 4)
    order()


@pytest.fixture
def steps(client):
    steps = Steps(client.reveal_signing_secret("test"))
    steps.step("plain")(lambda task: os.getpid())
    steps.step("awaited")(lambda task: asyncio.to_thread(os.getpid))
    return steps


def both_steps_run_in_this_process(client, options):
    run = ended(client, start(client, dict.fromkeys(["plain", "awaited"], options)))
    assert [step["output"] for step in run["steps"].values()] == [os.getpid()] * 2


@pytest.mark.parametrize(("kind", "serving"), [("wsgi", serving_wsgi), ("asgi", serving_asgi)])
def test_a_handler_starts_its_own_threads(client, steps, kind, serving):
    app = getattr(steps, kind)()

    def serve():
        with serving(app) as url:
            push_to(client, url)
            both_steps_run_in_this_process(client, ONCE)

    serve()
    in_children(serve)


def test_a_worker_does_not_inherit_the_tasks_in_hand(client, steps):
    began, may_end = threading.Event(), threading.Event()
    steps.step("slow")(lambda task: (began.set(), may_end.wait(60)))
    worker = steps.worker(client)

    def work():
        with working(worker):
            both_steps_run_in_this_process(client, PULL)

    run_id = start(client, {"slow": PULL}, workflow="parent")
    with working(worker):
        assert began.wait(20)
        in_children(work)
        worker.stop()
        may_end.set()
    assert client.get_run(run_id)["status"] == "completed"


def test_a_steps_own_child_neither_answers_nor_ignores_sigterm(client, steps):
    forking = multiprocessing.get_context("fork")

    @steps.step
    def parent(task):
        worker.stop()
        ready = forking.Event()
        child = forking.Process(target=lambda: (ready.set(), threading.Event().wait(20)))
        child.start()
        ready.wait(20)
        child.terminate()
        child.join()
        if not (pid := os.fork()):
            sys.exit(3)
        return [child.exitcode, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])]

    run_id = start(client, {"parent": PULL})
    worker = steps.worker(client)
    worker.run()
    assert client.get_run(run_id)["steps"]["parent"]["output"] == [-15, 3]

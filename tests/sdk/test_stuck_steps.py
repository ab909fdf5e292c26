"""A step that never ends takes neither its worker nor its handler with it."""

import asyncio
import queue
import signal
import sys
import threading
from contextlib import contextmanager, suppress

import pytest
from flask import Flask
from werkzeug.serving import make_server

from foliot_sdk import Steps, Unreachable
from foliot_sdk.running import attempt
from foliot_sdk.running.attempt import Attempt
from foliot_sdk.running.threads import Threads
from foliot_sdk.serving import worker
from tests.sdk.hosting import ended, new_task, push_to, serving_asgi, start, working
from tests.support.databases import OPERATOR_TOKEN
from tests.support.process import Process

ONCE = {"retry": {"max_attempts": 1}}
PULL = ONCE | {"dispatch": "pull"}
BRIEF = {"timeout_seconds": 1}


@pytest.fixture(autouse=True)
def short_clean_up(monkeypatch):
    for module in (attempt, worker):
        monkeypatch.setattr(module, "CLEAN_UP_SECONDS", 0.05)


@pytest.fixture
def released():
    released = threading.Event()
    yield released
    released.set()


@pytest.fixture
def steps(client, released):
    steps = Steps(client.reveal_signing_secret("test"))
    steps.began, steps.cancelled = queue.SimpleQueue(), threading.Event()
    steps.step("healthy")(lambda task: "done")

    @steps.step
    def hangs(task):
        steps.began.put(task)
        released.wait()

    @steps.step
    async def awaits(task):
        """Goes on even after it is cancelled."""
        steps.began.put(task)
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        steps.cancelled.set()
        await asyncio.to_thread(released.wait)

    return steps


@contextmanager
def one_request_at_a_time(app, *, multithread):
    server = make_server("127.0.0.1", 0, app)
    server.multithread = multithread
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


def in_flask(steps):
    app = Flask(__name__)
    app.register_blueprint(steps.blueprint())
    return one_request_at_a_time(app, multithread=False)


HOSTS = {
    "asgi": lambda steps: serving_asgi(steps.asgi(threads=1)),
    "wsgi": lambda steps: one_request_at_a_time(steps.wsgi(), multithread=True),
    "flask": in_flask,
}


@pytest.mark.parametrize(
    ("host", "step"),
    [("asgi", "hangs"), ("asgi", "awaits"), ("wsgi", "hangs"), ("flask", "awaits")],
)
def test_a_handler_goes_on(client, steps, released, host, step):
    with HOSTS[host](steps) as url:
        push_to(client, url)
        stuck = start(client, {step: ONCE | BRIEF}, workflow="stuck")
        task = steps.began.get(timeout=20)
        assert ended(client, start(client, {"healthy": ONCE}))["status"] == "completed"
        assert task.abandoned.wait(20) and (step == "hangs" or steps.cancelled.wait(20))
        assert ended(client, stuck)["steps"][step]["error"]["class"] == "timeout"
        released.set()


def test_a_worker_takes_its_place_back(client, steps):
    stuck = start(client, dict.fromkeys(["hangs", "awaits"], PULL | BRIEF), workflow="stuck")
    with working(steps.worker(client)):
        tasks = [steps.began.get(timeout=20) for _ in range(2)]
        assert ended(client, start(client, {"healthy": PULL}))["status"] == "completed"
    assert steps.cancelled.is_set() and all(task.abandoned.is_set() for task in tasks)
    errors = [step["error"]["class"] for step in ended(client, stuck)["steps"].values()]
    assert errors == ["lease_expired"] * 2


def test_a_deadline_holds_while_the_server_is_away(client, steps, monkeypatch):
    def away(*_, **__):
        raise Unreachable("down")

    monkeypatch.setattr(client, "heartbeat_task", away)
    start(client, {"awaits": PULL | {"timeout_seconds": 0.3}})
    with working(steps.worker(client)):
        assert steps.cancelled.wait(20)


def test_a_worker_whose_clock_is_ahead_cuts_nothing_short(client, steps, monkeypatch):
    beats, send = threading.Semaphore(0), client.heartbeat_task
    monkeypatch.setattr(client, "heartbeat_task", lambda *a, **k: (send(*a, **k), beats.release()))
    monkeypatch.setattr(worker, "_seconds_left", lambda task: -3600)
    monkeypatch.setattr(worker, "_SLOWEST_BEAT_SECONDS", 0.01)

    @steps.step
    def patient(task):
        return all(beats.acquire(timeout=20) for _ in range(3)) and not task.abandoned.is_set()

    with working(steps.worker(client)):
        assert ended(client, start(client, {"patient": PULL}))["steps"]["patient"]["output"]


def test_a_blocked_loop_is_passed_over_until_it_turns(released):
    loops = queue.SimpleQueue()

    async def blocks(task):
        loops.put(asyncio.get_running_loop())
        released.wait()

    async def healthy(task):
        loops.put(asyncio.get_running_loop())

    def loop_of_next_step():
        Attempt(healthy, new_task(), 1).run()
        return loops.get_nowait()

    Threads(1).submit(Attempt(blocks, new_task(), 20).run)
    first = loops.get(timeout=20)
    assert first is not loop_of_next_step() is loop_of_next_step()
    released.set()
    asyncio.run_coroutine_threadsafe(asyncio.sleep(0), first).result(20)
    assert loop_of_next_step() is first


def test_threads_are_limited_and_reused(released):
    threads = Threads(1)
    first = threads.submit(lambda: released.wait() and threading.get_ident())
    dropped, second = threads.submit(pytest.fail), threads.submit(threading.get_ident)
    assert dropped.cancel() and not second.running()
    released.set()
    assert first.result(20) == second.result(20)


STUCK_WORKER = """
import asyncio, threading
from foliot_sdk import Steps
from foliot_sdk.serving import worker

worker.CLEAN_UP_SECONDS = 0.05
steps = Steps()

def hang(task):
    print(task.step + " began\\n", end="", flush=True)
    threading.Event().wait()

steps.step("plain")(hang)
steps.step("helper")(lambda task: asyncio.to_thread(hang, task))
steps.worker(concurrency=2).run()
"""


def test_sigterm_ends_a_worker_whose_steps_never_do(client, tmp_path):
    start(client, dict.fromkeys(["plain", "helper"], PULL | BRIEF))
    env = {"FOLIOT_URL": client.url, "FOLIOT_TOKEN": OPERATOR_TOKEN, "FOLIOT_APP": client.app}
    with Process([sys.executable, "-c", STUCK_WORKER], tmp_path, env=env) as process:
        process.wait_for_log("plain began")
        process.wait_for_log("helper began")
        process.signal(signal.SIGTERM)
        assert process.wait_for_exit() == 0

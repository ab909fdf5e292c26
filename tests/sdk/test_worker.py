import asyncio
import queue
import threading

import pytest

from foliot_sdk import Client, Fail, NotFound, Retry, Steps, Unauthenticated, Unreachable
from tests.sdk.hosting import ended, start, working

PULL = {"dispatch": "pull", "retry": {"max_attempts": 1}}


@pytest.fixture
def steps():
    return Steps()


def test_outcomes_reach_the_run_and_other_steps_are_left(client, steps):
    loops = set()

    @steps.step
    async def each(task):
        loops.add(asyncio.get_running_loop())
        task.patch_state({task.item: task.index})

    @steps.step(workflow="flow")
    def second_try(task):
        if task.attempt == 1:
            raise Retry("busy")
        return task.attempt

    @steps.step
    def refuse(task):
        raise Fail("never")

    steps.step("huge")(lambda task: "x" * 2_200_000)
    steps.step("exits")(lambda task: exit(3))
    foreign = start(client, {"second_try": PULL, "unknown": PULL}, workflow="other")
    patient = {"dispatch": "pull", "retry": {"base_delay_ms": 1}}
    graph = dict.fromkeys(["second_try", "refuse", "huge"], patient)
    graph |= {"each": PULL | {"for_each": "params.keys"}, "exits": PULL}
    run_id = start(client, graph, {"keys": ["a", "b"]})
    with working(steps.worker(client, concurrency=3)):
        run = ended(client, run_id)
    found = run["steps"]
    assert (run["state"], len(loops), found["second_try"]["output"]) == ({"a": 0, "b": 1}, 1, 2)
    assert (found["refuse"]["attempts"], found["refuse"]["error"]["message"]) == (1, "never")
    assert "result was refused" in found["huge"]["error"]["message"]
    assert found["exits"]["error"]["message"].startswith("SystemExit: 3")
    assert [step["attempts"] for step in client.get_run(foreign)["steps"].values()] == [0, 0]


def test_heartbeats_keep_a_task_alive_until_its_run_is_cancelled(client, steps, monkeypatch):
    beats, given, send = queue.Queue(), queue.Queue(), client.heartbeat_task
    monkeypatch.setattr(client, "heartbeat_task", lambda *a, **k: beats.put(send(*a, **k)))

    @steps.step
    def build(task):
        given.put(task.abandoned.wait(20))

    run_id = start(client, {"build": PULL | {"heartbeat_seconds": 1.5}})
    with working(steps.worker(client)):
        expiries = [beats.get(timeout=20) for _ in range(4)]  # Longer than one silence.
        assert expiries == sorted(set(expiries))
        assert client.get_run(run_id)["steps"]["build"]["status"] == "running"
        client.cancel_run(run_id)
        assert given.get(timeout=20) is True


def test_a_stop_finishes_what_is_in_hand_and_takes_no_more(client, steps):
    began, may_end = threading.Barrier(3), threading.Event()

    @steps.step
    def slow(task):
        began.wait(20)
        return may_end.wait(20)

    run_id = start(client, {"slow": PULL | {"for_each": "params.n"}}, {"n": [1, 2, 3]})
    worker = steps.worker(client, concurrency=2)
    with working(worker) as thread:
        began.wait(20)
        worker.stop()
        assert thread.is_alive()
        may_end.set()
    items = client.list_items(run_id, "slow")
    assert sorted((item["status"], item["attempts"]) for item in items) == [
        ("completed", 1),
        ("completed", 1),
        ("waiting", 0),
    ]


@pytest.mark.parametrize(
    "outage", [Unreachable("down"), NotFound(404, "unexpected_reply", "a proxy's own page")]
)
def test_an_outage_loses_no_result(client, steps, monkeypatch, outage):
    done, request, failing = [], client.request, {"claim": 1, "complete": 1}

    def flaky(method, path, **options):
        if failing.pop(path.rpartition("/")[2], None):
            raise outage
        return request(method, path, **options)

    monkeypatch.setattr(client, "request", flaky)
    worker = None
    steps.step("once")(lambda task: (done.append(task), worker.stop()))
    run_id = start(client, {"once": PULL})
    worker = steps.worker(client)
    worker.run()
    assert (client.get_run(run_id)["status"], len(done), failing) == ("completed", 1, {})


def test_a_wrong_key_ends_the_worker(client, steps):
    steps.step(len)
    with pytest.raises(Unauthenticated):
        steps.worker(Client(client.url, "wrong", client.app)).run()

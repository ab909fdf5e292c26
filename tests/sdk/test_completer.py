"""How a worker's results share requests."""

import queue
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from foliot_sdk import Conflict, Steps, Unreachable
from foliot_sdk.running.outcomes import Completed
from foliot_sdk.serving import completer
from tests.sdk.hosting import ended, start, working

EACH = {"each": {"dispatch": "pull", "for_each": "params.n", "max_parallel": 20}}


class Watched(list):
    """Tells when a result has joined the queue."""

    def __init__(self):
        self.joined = threading.Semaphore(0)

    def append(self, entry):
        super().append(entry)
        self.joined.release()


class HeldUp:
    """A completer whose first request hangs until `release`."""

    def __init__(self, client, threads):
        self.run_id = start(client, EACH, {"n": [0, 1, 2, 3]})
        self.tasks = sorted(client.claim_tasks(max=4), key=lambda task: task.index)
        self.batches, self.batch_error = [], None
        self._threads, self._request = threads, client.request
        self._is_held, self._released = threading.Event(), threading.Event()
        self._completer = completer.Completer(client)
        self._completer._waiting = Watched()
        client.request = self._send
        self._first = self.offer(0)
        assert self._is_held.wait(20)

    def _send(self, method, path, **options):
        if self.tasks[0].id in path:
            self._is_held.set()
            assert self._released.wait(20)
        if path.endswith("/tasks/complete"):
            self.batches.append(len(options["json"]["items"]))
            if self.batch_error:
                raise self.batch_error
        return self._request(method, path, **options)

    def offer(self, index):
        sent = self.send(index, index)
        assert self._completer._waiting.joined.acquire(timeout=20)
        return sent

    def send(self, index, output):
        result = Completed(f'{{"output": {output}}}'.encode())
        return self._threads.submit(self._completer.complete, self.tasks[index], result)

    def release(self):
        self._released.set()
        self._first.result(20)


@pytest.fixture
def held(client, monkeypatch):
    monkeypatch.setattr(completer, "_TURN_SECONDS", 60)
    with ThreadPoolExecutor(4) as threads:
        held = HeldUp(client, threads)
        yield held
        held.release()


@pytest.mark.parametrize("batch_error", [None, Unreachable("down")])
def test_results_behind_a_request_go_together_or_else_alone(client, held, batch_error):
    held.batch_error = batch_error
    behind = [held.offer(index) for index in (1, 2, 3)]
    held.release()
    assert [sent.result(20) for sent in behind] == [None] * 3
    assert held.batches == [3]
    assert client.get_run(held.run_id)["steps"]["each"]["output"] == [0, 1, 2, 3]


def test_a_refusal_is_raised_for_its_own_task_only(client, held):
    client.skip_step(held.run_id, "each", index=1)
    stale, current = held.offer(1), held.offer(2)
    held.release()
    assert isinstance(stale.exception(20), Conflict)
    assert (current.result(20), held.batches) == (None, [2])


def test_a_hung_request_holds_up_no_large_result_and_no_other_for_long(client, held, monkeypatch):
    held.send(1, [0] * 4096).result(20)
    monkeypatch.setattr(completer, "_TURN_SECONDS", 0.01)
    held.offer(2).result(20)
    done = client.list_items(held.run_id, "each", status="completed")
    assert [item["index"] for item in done] == [1, 2]


def test_a_busy_worker_records_every_result_once(client, monkeypatch):
    steps, together, recorded = Steps(), threading.Barrier(20), queue.SimpleQueue()
    complete_tasks = client.complete_tasks

    def counted(items):
        recorded.put(len(items))
        return complete_tasks(items)

    @steps.step
    def each(task):
        together.wait(20)
        return task.item

    monkeypatch.setattr(client, "complete_tasks", counted)
    run_id = start(client, EACH, {"n": list(range(60))})
    with working(steps.worker(client, concurrency=20)):
        assert ended(client, run_id)["steps"]["each"]["output"] == list(range(60))
    assert {item["attempts"] for item in client.list_items(run_id, "each")} == {1}
    assert recorded.get_nowait() > 1

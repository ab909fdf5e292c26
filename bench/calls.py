"""The cost of a call in a function of 5,000 against one of 500, through the SDK with a client."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench.foliot_server import running_foliot, wait_until_done
from bench.report import compare, interleaved, show
from foliot_sdk import Client, Steps
from foliot_sdk.running.attempt import Attempt
from foliot_sdk.running.outcomes import Completed
from tests.sdk.hosting import new_task

steps = Steps()


def work(number: int) -> dict[str, str]:
    return {"cursor": f"{number:0100}"}


@steps.step
def loop(task):
    for number in range(task.params["calls"]):
        task.run("work", work, number)


def milliseconds_a_call(app, calls):
    started = time.perf_counter()
    app.start({"calls": calls})
    wait_until_done(app, "flow")
    return (time.perf_counter() - started) * 1000 / calls


async def async_loop(task):
    for number in range(task.params["calls"]):
        await task.run("work", work, number)


def milliseconds_a_replay(function, calls=5000):
    """The SDK's share: from a task that has arrived, to its answer."""
    done = {"name": "work", "kind": "run", "status": "completed"}
    task = new_task()
    task.params = {"calls": calls}
    task._json = {"calls": [done | {"n": n + 1, "output": work(n)} for n in range(calls)]}
    started = time.perf_counter()
    assert Attempt(function, task, 60).run() == Completed(b'{"output":null}')
    return (time.perf_counter() - started) * 1000


def main():
    with running_foliot() as server, ThreadPoolExecutor(1) as thread:
        app = server.new_app("looping", handler_url=None)
        app.register({"loop": {"dispatch": "pull"}})
        worker = steps.worker(Client(server.url, app.key, app.id))
        thread.submit(worker.run)
        try:
            measure = partial(milliseconds_a_call, app)
            measure(100)
            results = interleaved({f"{n:,} calls": partial(measure, n) for n in (500, 5000)})
        finally:
            worker.stop()
    show(results, "ms a call", digits=2)
    compare(results, "5,000 calls", "500 calls", at_most=1.3)
    styles = {"plain": loop, "async": async_loop}
    replays = interleaved({name: partial(milliseconds_a_replay, f) for name, f in styles.items()})
    show(replays, "ms to replay 5,000 calls")

"""The cost of a call in a function of 5,000 against one of 500, through the SDK with a client."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench.foliot_server import running_foliot, wait_until_done
from bench.report import compare, interleaved, show
from foliot_sdk import Client, Steps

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

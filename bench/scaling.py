"""The cost of one item or step, in a large run against a small one."""

import time
from functools import partial

from bench.foliot_server import running_foliot, wait_until_done
from bench.report import compare, interleaved, show


def chain(length):
    return {"s0": None} | {f"s{n}": {"depends_on": [f"s{n - 1}"]} for n in range(1, length)}


def milliseconds_each(app, workflow, params, count, repeats):
    """Small runs are repeated one after another, so that both sides do the same amount of work."""
    started = time.perf_counter()
    for _ in range(repeats):
        app.start(params, workflow=workflow)
        wait_until_done(app, workflow)
    return (time.perf_counter() - started) * 1000 / (count * repeats)


def main():
    with running_foliot() as server:
        app = server.app("default")
        app.register({"each": {"for_each": "params.customers"}}, workflow="fan")
        fans, chains = {}, {}
        for count in (10_000, 1000):
            params = {
                "customers": [{"id": f"customer_{n:08}", "plan": "team"} for n in range(count)]
            }
            fans[f"{count:,} items"] = partial(
                milliseconds_each, app, "fan", params, count, 10_000 // count
            )
        for count in (1000, 100):
            app.register(chain(count), workflow=f"chain{count}")
            chains[f"{count:,} steps"] = partial(
                milliseconds_each, app, f"chain{count}", {}, count, 1000 // count
            )
        for contenders in (fans, chains):
            results = interleaved(contenders)
            show(results, "ms each", digits=2)
            compare(results, *contenders, at_most=1.3)

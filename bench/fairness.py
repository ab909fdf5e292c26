"""One run of a quiet app, while another has 1,000 pushes in flight or 100,000 tasks due."""

import asyncio
import json
import os
import random
import time
from functools import partial
from statistics import median, quantiles

import urllib3

from bench.foliot_server import PATIENCE_SECONDS, deliver
from bench.http import Connection
from bench.report import compare, interleaved, judge, show
from bench.seeding import multiply, new_site
from foliot.common.clock import system_clock
from tests.support.databases import OPERATOR_TOKEN

DUE = int(os.environ.get("BENCH_DUE_TASKS", 100_000))

_SPARE = 40_000
"""More than is worked off while the measurements last."""
_RUNS = 25
_GAP_SECONDS = (0.1, 0.2)
"""Between the quiet app's runs, so that each one finds the busy app back at full speed."""

# The busy app's path at the handler, the pushes that it must have there, and the server's flags.
# An app gets at most half of the slots, so 1,000 take 2,000, and more to cover turnover.
CASES = {
    "quick handler": ("", 0, ()),
    "slow handler": ("slow", 120, ()),
    "slow handler with 1,000 in flight": ("slow", 1000, ("--max-pushes", 2200)),
}


def fill(site):
    with site.serving() as server:
        busy = server.new_app("busy", site.handler_url)
        busy.register({"a": None, "b": {"depends_on": ["a"]}, "c": {"depends_on": ["b"]}})
        busy.post("/workflows/flow/steps/a/pause").expect(200)
        original = busy.start({"order": "x" * 464})
    start = system_clock() - DUE - _SPARE
    multiply(site, ((original, start + number) for number in range(DUE + _SPARE)))


def pushes(server):
    return urllib3.request("GET", server.handler_url).json()


def wait_for(is_so):
    give_up_at = time.monotonic() + PATIENCE_SECONDS
    while not is_so():
        assert time.monotonic() < give_up_at
        time.sleep(0.2)


async def run_times(server, count):
    """In milliseconds, from the delivery to the news that its three steps are done."""
    connection, times = await Connection.open(server.process.port), []
    headers = {"Authorization": f"Bearer {OPERATOR_TOKEN}"}
    async with asyncio.timeout(PATIENCE_SECONDS):
        for _ in range(count):
            await asyncio.sleep(random.uniform(*_GAP_SECONDS))
            started = time.perf_counter()
            path = f"/apps/default/runs/{await deliver(connection)}?waitSeconds=30"
            _, run = await connection.request("GET", path, headers=headers)
            times.append((time.perf_counter() - started) * 1000)
            assert json.loads(run)["status"] == "completed", run
    connection.transport.close()
    return times


def quiet_runs(server):
    times = asyncio.run(run_times(server, _RUNS))
    return {"p50": median(times), "p90": quantiles(times, n=10)[-1]}


def set_going(server, path, in_flight):
    busy = server.app("busy")
    busy.patch("", {"handlerBaseUrl": server.handler_url + path}).expect(200)
    busy.post("/workflows/flow/steps/a/resume").expect(200)
    wait_for(lambda: pushes(server)["held"] >= in_flight)
    time.sleep(0.5)


def bring_to_rest(server):
    busy = server.app("busy")
    busy.post("/workflows/flow/steps/a/pause").expect(200)
    busy.patch("", {"handlerBaseUrl": server.handler_url}).expect(200)
    wait_for(lambda: not pushes(server)["held"])
    wait_for(lambda: (health := busy.get("/health").json)["running"] == health["backlog"]["paused"])
    assert busy.get("/health").json["backlog"]["paused"] >= DUE


def one_round(site, path, in_flight, flags):
    with site.serving(*flags) as server:
        set_going(server, path, in_flight)
        start = pushes(server)["answered"], time.perf_counter()
        time.sleep(1.5)
        busy = {"alone": answer_rate(server, *start)}
        [first] = asyncio.run(run_times(server, 1))
        start = pushes(server)["answered"] + 3 * _RUNS, time.perf_counter()
        beside = quiet_runs(server)
        busy |= {"sharing": answer_rate(server, *start), "held": pushes(server)["held"]}
        bring_to_rest(server)
        idle = quiet_runs(server)
    return {
        f"{name}, {figure}": value
        for name, figures in (("beside it", beside), ("idle", idle))
        for figure, value in figures.items()
    } | {"first": first, **busy}


def answer_rate(server, answered, since):
    return (pushes(server)["answered"] - answered) / (time.perf_counter() - since)


def report(rounds, in_flight):
    def named(**labels):
        return {label: [each[figure] for each in rounds] for figure, label in labels.items()}

    times = {name: [each[name] for each in rounds] for name in sorted(rounds[0]) if "," in name}
    show(times | named(first="beside it, its first run"), "ms", digits=1)
    show(named(sharing="busy app, with the quiet one"), "pushes/s")
    if not in_flight:  # A slow handler has hardly begun to answer in so short a time.
        show(named(alone="busy app, alone"), "pushes/s")
    else:
        judge("busy app, in flight", median(each["held"] for each in rounds), at_least=in_flight)
    compare(times, "beside it, p50", "idle, p50", at_most=3)


def main():
    with new_site() as site:
        fill(site)
        results = interleaved({case: partial(one_round, site, *CASES[case]) for case in CASES})
    for case, rounds in results.items():
        print(f"  one app has {DUE:,} tasks due, for a {case}:")
        report(rounds, in_flight=CASES[case][1])

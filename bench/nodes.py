"""Three nodes on one Postgres: their shares, repeated pushes, a takeover, and Postgres's CPU."""

import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from bench.cluster import durable_cluster, postmaster
from bench.foliot_server import deliver, from_senders, serving, to_ports, wait_until_done
from bench.logging_handler import logging_handler
from bench.report import interleaved, judge, pick, show
from bench.usage import cpu_seconds, sockets
from tests.support.databases import new_database

NODES = 3
RUNS = 1000
CUT_OFF = 50

CPU = "Postgres's CPU for a run"
SHARE = "smallest node's share of a backlog"
REPEATS = "tasks pushed twice while healthy"
TAKEOVER = "from a kill to the end of its runs"


def run_on_all(nodes, count):
    """The senders are spread over the nodes, as a load balancer would."""
    to_ports([node.process.port for node in nodes], count, deliver)
    wait_until_done(nodes[0].app("default"), "three")


def postgres_milliseconds(nodes, cluster):
    pid = postmaster(cluster)
    before = cpu_seconds(pid)
    run_on_all(nodes, RUNS)
    return (cpu_seconds(pid) - before) * 1000 / RUNS


def smallest_share(nodes, handler):
    """One node takes every delivery while the first step is paused. Then all race for the tasks."""
    app, earlier = nodes[0].app("default"), len(handler.pushes)
    app.post("/workflows/three/steps/a/pause").expect(200)
    from_senders(nodes[0], RUNS, deliver)
    app.post("/workflows/three/steps/a/resume").expect(200)
    wait_until_done(app, "three")
    # A node keeps its connections to the handler open, so their ports tell whose they are.
    by_port = Counter(push.from_port for push in handler.pushes[earlier:])
    counts = [
        sum(by_port[port] for port in handler.ports_among(sockets(node.process.pid)))
        for node in nodes
    ]
    assert sum(counts) == by_port.total() >= 3 * RUNS, (counts, by_port.total())
    return min(counts) * 100 / sum(counts)


def takeover_seconds(doomed, survivor, handler):
    earlier = len(handler.pushes)
    handler.is_answering = False
    from_senders(doomed, CUT_OFF, deliver)
    handler.wait_for_pushes(earlier + CUT_OFF)
    handler.is_answering = True
    started = time.perf_counter()
    doomed.kill()
    wait_until_done(survivor.app("default"), "three")
    seconds = time.perf_counter() - started
    times_pushed = Counter(push.task_id for push in handler.pushes[earlier:])
    assert Counter(times_pushed.values()) == {2: CUT_OFF, 1: 2 * CUT_OFF}
    return seconds


def measure(cluster):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="foliot-bench-")))
        environ = stack.enter_context(new_database(folder, cluster))
        handler = stack.enter_context(logging_handler())
        nodes = [stack.enter_context(serving(folder, environ, handler.url)) for _ in range(NODES)]
        run_on_all(nodes, RUNS // 5)
        figures = {
            CPU: postgres_milliseconds(nodes, cluster),
            SHARE: smallest_share(nodes, handler),
        }
        tasks = {push.task_id for push in handler.pushes}
        assert len(tasks) == 3 * (RUNS // 5 + 2 * RUNS)
        figures[REPEATS] = len(handler.pushes) - len(tasks)
        figures[TAKEOVER] = takeover_seconds(nodes[0], nodes[1], handler)
    return figures


def main():
    with durable_cluster() as cluster:
        if cluster is None:
            return
        results = interleaved({"nodes": lambda: measure(cluster)})
    rounds = {name: pick(results, name)["nodes"] for name in (SHARE, REPEATS, TAKEOVER, CPU)}
    for name, unit, digits in (
        (SHARE, "%", 0),
        (REPEATS, "", 0),
        (TAKEOVER, "s", 1),
        (CPU, "ms", 2),
    ):
        show({name: rounds[name]}, unit, digits)
    judge(f"{SHARE}, in the worst round", min(rounds[SHARE]), at_least=10)
    judge(f"{REPEATS}, in all rounds", sum(rounds[REPEATS]), at_most=0)
    judge(f"{TAKEOVER}, in the worst round", max(rounds[TAKEOVER]), at_most=15)
    print(
        f"  Estimate: one database saturates near {1000 / median(rounds[CPU]):,.0f} runs/s for "
        "each of its cores, unless its disk or its locks do first."
    )

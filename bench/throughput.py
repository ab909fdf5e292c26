"""Runs a second beside the peers: three no-op steps, 32 senders, every commit synced."""

from functools import partial

from bench import dbos_peer, restate_peer, webhook_peer
from bench.cluster import durable_cluster
from bench.foliot_server import running_foliot, runs_per_second
from bench.report import compare, interleaved, pick, show
from bench.usage import cpu_seconds

# Some contenders get a fraction, so that each takes a few seconds.
RUNS = 3000

TARGETS = [
    ("Foliot, SQLite", "DBOS, SQLite", 5),
    ("Foliot, SQLite", "DBOS, Postgres", 2),
    ("Foliot, SQLite", "Restate, default", 1),
    ("Foliot, SQLite", "Restate, one partition", 1),
    ("Foliot, Postgres", "DBOS, Postgres", 1.5),
]


def foliot(count, cluster=None):
    with running_foliot(cluster) as server:
        runs_per_second(server, count // 5)
        before = cpu_seconds(server.process.pid)
        rate = runs_per_second(server, count)
        return {"rate": rate, "cpu": (cpu_seconds(server.process.pid) - before) * 1000 / count}


def peer(measure, *arguments, **options):
    return lambda: {"rate": measure(*arguments, **options)}


def contenders(cluster):
    found = {"Foliot, SQLite": partial(foliot, RUNS)}
    if cluster:
        found["Foliot, Postgres"] = partial(foliot, RUNS // 2, cluster)
    if dbos_peer.is_installed():
        found["DBOS, SQLite"] = peer(dbos_peer.measure, "throughput", RUNS // 8)
        if cluster:
            found["DBOS, Postgres"] = peer(dbos_peer.measure, "throughput", RUNS // 4, cluster)
    if restate_peer.is_installed():
        found["Restate, default"] = peer(restate_peer.runs_per_second, RUNS // 2)
        found["Restate, one partition"] = peer(
            restate_peer.runs_per_second, RUNS // 2, partitions=1
        )
    if webhook_peer.is_installed():
        found["webhook, which stores nothing"] = peer(webhook_peer.runs_per_second, RUNS)
    return found


def main():
    with durable_cluster() as cluster:
        results = interleaved(contenders(cluster))
    rates = pick(results, "rate")
    show(rates, "runs/s")
    show(pick(results, "cpu"), "ms of Foliot's CPU a run", digits=2)
    for ours, theirs, times in TARGETS:
        compare(rates, ours, theirs, at_least=times)

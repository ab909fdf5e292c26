"""Memory and CPU of all Foliot's processes, once 300 runs have ended and nothing else comes."""

import time
from statistics import median

from bench.cluster import durable_cluster
from bench.foliot_server import running_foliot, runs_per_second
from bench.report import interleaved, judge, pick, show
from bench.usage import cpu_seconds, megabytes

RUNS = 300
SETTLING_SECONDS = 1
WATCHED_SECONDS = 8
TARGETS = {"MB of PSS": 120, "MB of summed RSS": 120, "% of a core": 1}


def at_rest(cluster=None):
    with running_foliot(cluster) as server:
        pid = server.process.pid
        runs_per_second(server, RUNS)
        time.sleep(SETTLING_SECONDS)
        before = cpu_seconds(pid)
        time.sleep(WATCHED_SECONDS)
        return {
            "% of a core": (cpu_seconds(pid) - before) * 100 / WATCHED_SECONDS,
            "MB of PSS": megabytes(pid, "pss"),
            "MB of summed RSS": megabytes(pid, "rss"),
        }


def main():
    with durable_cluster() as cluster:
        contenders = {"Foliot, SQLite": at_rest}
        if cluster:
            contenders["Foliot, Postgres (itself left out)"] = lambda: at_rest(cluster)
        results = interleaved(contenders)
    for figure in TARGETS:
        show(pick(results, figure), figure, digits=1)
    for figure, most in TARGETS.items():
        for name, values in pick(results, figure).items():
            judge(f"{name}, {figure}", median(values), at_most=most)

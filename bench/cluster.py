"""A throwaway Postgres that syncs its commits."""

import os
from contextlib import contextmanager

import psutil

from tests.support import postgres


@contextmanager
def durable_cluster():
    """None if Postgres is not installed."""
    binaries = postgres.find_binaries()
    if binaries is None:
        print("  Postgres is skipped. Install it: apt-get install postgresql")
        yield None
        return
    cluster = postgres.Cluster(binaries, durable=True)
    try:
        yield cluster
    finally:
        cluster.remove()


def on_chosen_database(measure):
    """Calls it with None for SQLite, or with a cluster if BENCH_DATABASE is postgres."""
    if os.environ.get("BENCH_DATABASE") != "postgres":
        measure(None)
        return
    with durable_cluster() as cluster:
        if cluster:
            measure(cluster)


def postmaster(cluster):
    """The id of the process that all its others descend from."""
    [[pid]] = cluster.execute("SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'")
    return psutil.Process(pid).ppid()

"""Runs a second beside the peers: three no-op steps, 32 senders, every commit synced."""

import itertools
import time
from functools import partial
from importlib.util import find_spec
from statistics import median

from bench import dbos_peer, restate_peer, webhook_peer
from bench.cluster import durable_cluster
from bench.foliot_contenders import as_a_function, at_a_file, at_hooks
from bench.report import compare, interleaved, pick, show

SQLITE, POSTGRES = "Foliot, SQLite", "Foliot, Postgres"
HOOKS, FOUR_APPS = "Foliot, /hooks behind a proxy", "Foliot, /hooks, four apps"
HTTPS, OTHER = "Foliot, HTTPS handler", "Foliot, other checkout"
FUNCTION, FUNCTION_WITH_CLIENT = "Foliot, function", "Foliot, function with a client"
DBOS_SQLITE, DBOS_POSTGRES = "DBOS, SQLite", "DBOS, Postgres"
RESTATE, RESTATE_ONE = "Restate, default", "Restate, one partition"

# More than elsewhere, since some of these ratios are near 1.
ROUNDS = 9

# With the least that each should be, where there is a target.
RATIOS = [
    (SQLITE, RESTATE_ONE, 1.2),
    (HOOKS, SQLITE, 0.9),
    (FOUR_APPS, SQLITE, 0.9),
    (POSTGRES, DBOS_POSTGRES, 3),
    (FUNCTION, DBOS_SQLITE, 3),
    (FUNCTION_WITH_CLIENT, DBOS_SQLITE, None),
    (SQLITE, RESTATE, None),
    (SQLITE, DBOS_SQLITE, None),
    (SQLITE, OTHER, None),
    (HTTPS, SQLITE, None),
    *itertools.product((FUNCTION, FUNCTION_WITH_CLIENT), (RESTATE, RESTATE_ONE), [None]),
]


def peer(measure, *arguments, **options):
    return lambda: {"rate": measure(*arguments, **options)}


def contenders(runs, cluster, other_python):
    """The slower ones get a fraction of the runs, so that each takes a few seconds."""
    found = {
        SQLITE: partial(at_a_file, runs),
        HOOKS: partial(at_hooks, runs),
        FOUR_APPS: partial(at_hooks, runs, apps=4),
        HTTPS: partial(at_a_file, runs, https=True),
    }
    if other_python:
        found[OTHER] = partial(at_a_file, runs // 2, python=other_python)
    if restate_peer.is_installed():
        found[RESTATE_ONE] = peer(restate_peer.runs_per_second, runs * 3 // 4, partitions=1)
        found[RESTATE] = peer(restate_peer.runs_per_second, runs // 2)
    if find_spec("granian"):
        found[FUNCTION] = partial(as_a_function, runs // 3, with_client=False)
        found[FUNCTION_WITH_CLIENT] = partial(as_a_function, runs // 3, with_client=True)
    else:
        print("  The function is skipped. Install granian: pip install -e '.[bench]'")
    if dbos_peer.is_installed():
        found[DBOS_SQLITE] = peer(dbos_peer.measure, "throughput", runs // 8)
        if cluster:
            found[DBOS_POSTGRES] = peer(dbos_peer.measure, "throughput", runs // 4, cluster)
    if cluster:
        found[POSTGRES] = partial(at_a_file, runs // 2, cluster)
    if webhook_peer.is_installed():
        found["webhook, which stores nothing"] = peer(webhook_peer.runs_per_second, runs)
    return found


def main(options):
    started = time.monotonic()
    with durable_cluster() as cluster:
        found = contenders(options.runs, cluster, options.other_python)
        if options.only:
            words = options.only.lower().split(",")
            found = {name: found[name] for name in found if any(w in name.lower() for w in words)}
        results = interleaved(found, ROUNDS)
    rates = pick(results, "rate")
    show(rates, "runs/s")
    show(pick(results, "cpu"), "ms of Foliot's CPU a run", digits=2)
    show(pick(results, "handler_cpu"), "ms of the handler's CPU a run", digits=2)
    for ours, theirs, times in RATIOS:
        if times:
            compare(rates, ours, theirs, at_least=times)
        elif ours in rates and theirs in rates:
            print(f"  {ours} / {theirs}: {median(rates[ours]) / median(rates[theirs]):.3g}")
    print(f"  It took {time.monotonic() - started:.0f} s.")

"""Runs a second beside the peers: three no-op steps, 32 senders, every commit synced."""

import itertools
import time
from collections import defaultdict
from contextlib import ExitStack, nullcontext
from functools import partial
from importlib.util import find_spec
from statistics import harmonic_mean, mean

from bench import dbos_peer, restate_peer, webhook_peer
from bench.cluster import durable_cluster
from bench.foliot_contenders import as_a_function, at_a_file, at_hooks
from bench.report import ROUNDS, compare, interleaved, pick, show

SQLITE, POSTGRES = "Foliot, SQLite", "Foliot, Postgres"
HOOKS, FOUR_APPS = "Foliot, /hooks behind a proxy", "Foliot, /hooks, four apps"
HTTPS, OTHER = "Foliot, HTTPS handler", "Foliot, other checkout"
FUNCTION, FUNCTION_WITH_CLIENT = "Foliot, function", "Foliot, function with a client"
DBOS_SQLITE, DBOS_POSTGRES = "DBOS, SQLite", "DBOS, Postgres"
RESTATE, RESTATE_ONE = "Restate, default", "Restate, one partition"
WEBHOOK = "webhook, which stores nothing"

# A shared machine's speed changes by the second. So those that are compared most closely are up
# together, in a heat, and take this many short turns each.
HEATS = [
    (10, [HOOKS, FOUR_APPS, SQLITE, RESTATE_ONE, HTTPS, OTHER]),
    (4, [POSTGRES, DBOS_POSTGRES]),
    (2, [FUNCTION, DBOS_SQLITE, FUNCTION_WITH_CLIENT, RESTATE, WEBHOOK]),
]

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


def overall(rates):
    """All runs over all seconds. A median would jump between the machine's fast and slow spells."""
    return harmonic_mean(rates)


def peer(measure, *arguments):
    """One that starts anew for each turn."""
    return partial(nullcontext, lambda: {"rate": measure(*arguments)})


def contenders(runs, cluster, other_python):
    """The slower ones get a fraction of the runs, so that each turn takes a second or two."""
    found = {
        SQLITE: partial(at_a_file, runs),
        HOOKS: partial(at_hooks, runs),
        FOUR_APPS: partial(at_hooks, runs, apps=4),
        HTTPS: partial(at_a_file, runs, https=True),
    }
    if other_python:
        found[OTHER] = partial(at_a_file, runs // 2, python=other_python)
    if restate_peer.is_installed():
        found[RESTATE_ONE] = partial(restate_peer.warm, runs * 3 // 4, partitions=1)
        found[RESTATE] = partial(restate_peer.warm, runs // 2)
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
        found[WEBHOOK] = peer(webhook_peer.runs_per_second, runs)
    return found


def in_heats(found):
    results = defaultdict(list)
    for _, (turns, names) in itertools.product(range(ROUNDS), HEATS):
        with ExitStack() as stack:
            up = {name: stack.enter_context(found[name]()) for name in names if name in found}
            for name, figures in interleaved(up, turns).items():
                results[name] += figures
    return results


def main(options):
    started = time.monotonic()
    with durable_cluster() as cluster:
        found = contenders(options.runs, cluster, options.other_python)
        if options.only:
            words = options.only.lower().split(",")
            found = {name: found[name] for name in found if any(w in name.lower() for w in words)}
        results = in_heats(found)
    rates = pick(results, "rate")
    for name, without_waiting in pick(results, "rate_without_waiting").items():
        rates[name] = max(rates[name], without_waiting, key=overall)
    show(rates, "runs/s", average=overall)
    show(pick(results, "cpu"), "ms of Foliot's CPU a run", digits=2, average=mean)
    show(pick(results, "handler_cpu"), "ms of the handler's CPU a run", digits=2, average=mean)
    for ours, theirs, times in RATIOS:
        if times:
            compare(rates, ours, theirs, at_least=times, average=overall)
        elif ours in rates and theirs in rates:
            print(f"  {ours} / {theirs}: {overall(rates[ours]) / overall(rates[theirs]):.3g}")
    print(f"  It took {time.monotonic() - started:.0f} s.")

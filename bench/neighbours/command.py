"""Runs the chosen loads on the chosen databases."""

import resource

from bench.cluster import durable_cluster
from bench.neighbours.loads import LOADS
from bench.neighbours.trial import try_load
from bench.neighbours.verdict import report


def run(options):
    names = options.loads or list(LOADS)
    if unknown := set(names) - set(LOADS):
        raise SystemExit(f"no load named {', '.join(sorted(unknown))}; see --list-loads")
    if options.list_loads:
        for name in names:
            print(f"  {name:<18}{_summary(name, LOADS[name][1])}")
        return
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # For the long polls.
    missed = {}
    if options.database != "postgres":
        missed |= _run_on("SQLite", None, names, options)
    if options.database != "sqlite":
        with durable_cluster() as cluster:
            if cluster:
                missed |= _run_on("Postgres", cluster, names, options)
    print(f"  {sum(not each for each in missed.values())} of {len(missed)} met every target")
    for title, targets in missed.items():
        if targets:
            print(f"    {title} MISSED: {'; '.join(targets)}")


def _run_on(database, cluster, names, options):
    missed = {}
    for name in names:
        load, size = LOADS[name]
        counts = [max(1, round(size * options.scale * share)) for share in (0.1, 1)]
        title = f"{name} on {database}"
        print(f"  {title}: {_summary(name, counts[1])}", flush=True)
        missed[title] = report(*(try_load(load, n, cluster, options.limit) for n in counts))
    return missed


def _summary(name, count):
    return LOADS[name][0].__doc__.replace("COUNT", f"{count:,}")

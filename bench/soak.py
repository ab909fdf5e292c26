"""Ten minutes of steady load, while retention deletes as much as the load stores."""

import asyncio
import os
import time
from collections import Counter
from statistics import median

from bench import usage
from bench.cluster import on_chosen_database
from bench.foliot_server import SENDERS, deliver, from_senders, wait_until_done
from bench.http import Connection
from bench.report import judge, show
from bench.seeding import multiply, new_site
from foliot.common.clock import DAY, SECOND, system_clock

SECONDS = int(os.environ.get("BENCH_SOAK_SECONDS", 600))
RATE = int(os.environ.get("BENCH_SOAK_RATE", 200))
"""Runs a second."""

_SAMPLES = 120
_SEEDED_RUNS_A_SECOND = 4000
"""At the least. What is seeded must still be expiring when the load ends."""
_ONE_DAY = {"FOLIOT_RETENTION_DAYS": "1", "FOLIOT_DELIVERY_RETENTION_DAYS": "1"}
_FLAT = {"memory": 1.1, "WAL": 1.5, "database": 1.1, "in use": 1.1}
"""How much each may grow. The WAL's file keeps the size of its largest burst."""

# When the oldest of each kind was due to go.
_DUE = {
    "runs": f"""
        SELECT min(ended_at) + {DAY} FROM run
        WHERE status = 'completed' AND ended_at IS NOT NULL AND root_id IS NULL
    """,
    "deliveries": f"SELECT at + {DAY} FROM delivery_entry ORDER BY id LIMIT 1",
    "duplicate windows": "SELECT min(ends_at) FROM dedup_window",
}
_SEEDED = f"SELECT count(*) FROM run WHERE created_at < {{now}} - {DAY // 2}"


def fill(site):
    """Stores what the same load would have left a day ago, so that it expires during this one."""
    with site.serving() as server:
        [original] = from_senders(server, 1, deliver)
        wait_until_done(server.app("default"), "three")
    count = int(RATE * (SECONDS * (1 + RATE / _SEEDED_RUNS_A_SECOND) + 30))
    start = system_clock() - DAY
    copies = ((original, start + number * SECOND // RATE) for number in range(count))
    multiply(site, copies, window_ms=DAY)


def sample(site, server):
    with site.connect() as db:

        def value(sql):
            return db.execute(sql).fetchone()[0]

        figures = {kind: (system_clock() - value(sql)) / SECOND for kind, sql in _DUE.items()}
        figures["hot table"] = value("SELECT count(*) FROM task")
        if site.postgres_url:
            figures["WAL"] = float(value("SELECT sum(size) FROM pg_ls_waldir()")) / 1e6
            figures["database"] = value("SELECT pg_database_size(current_database())") / 1e6
        else:
            figures["WAL"] = os.path.getsize(f"{site.sqlite_file}-wal") / 1e6
            figures["database"] = os.path.getsize(site.sqlite_file) / 1e6
            figures["in use"] = (
                (value("PRAGMA page_count") - value("PRAGMA freelist_count"))
                * value("PRAGMA page_size")
                / 1e6
            )
    return figures | {"memory": usage.megabytes(server.process.pid, "pss")}


def seeded_runs(site):
    with site.connect() as db:
        return db.execute(_SEEDED.format(now=system_clock())).fetchone()[0]


async def under_load(site, server):
    """Returns the samples, and how many deliveries were accepted."""
    started, numbers, sent = time.monotonic(), iter(range(RATE * SECONDS)), Counter()

    async def until(second):
        await asyncio.sleep(started + second - time.monotonic())

    async def sender():
        connection = await Connection.open(server.process.port)
        for number in numbers:
            await until(number / RATE)
            if time.monotonic() > started + SECONDS + 1:
                break
            await deliver(connection)
            sent["accepted"] += 1
        connection.transport.close()

    async def sampler():
        samples = []
        for number in range(1, _SAMPLES + 1):
            await until(SECONDS * number / _SAMPLES)
            samples.append(await asyncio.to_thread(sample, site, server))
        return samples

    samples, *_ = await asyncio.gather(sampler(), *(sender() for _ in range(SENDERS)))
    return samples, sent["accepted"]


def later_quarters(samples, figure):
    """Caches fill in the first."""
    values, size = [each[figure] for each in samples], len(samples) // 4
    return {f"{figure}, quarter {n + 1}": values[n * size :][:size] for n in (1, 2, 3)}


def report(samples):
    for figure, growth in _FLAT.items():
        if figure in samples[0]:
            parts = later_quarters(samples, figure)
            show(parts, "MB", digits=1)
            first, _, last = map(median, parts.values())
            judge(f"{figure}, last quarter / second", last / first, at_most=growth)
    parts = later_quarters(samples, "hot table")
    show(parts, "rows")
    first, _, last = map(median, parts.values())
    judge("hot table, rows gained", last - first, at_most=RATE)
    for kind in _DUE:
        late = [seconds for part in later_quarters(samples, kind).values() for seconds in part]
        judge(f"{kind}, most seconds past their time", max(late), at_most=5)


def measure(cluster):
    with new_site(cluster) as site:
        fill(site)
        with site.serving(**_ONE_DAY) as server:
            before = seeded_runs(site)
            samples, accepted = asyncio.run(under_load(site, server))
            left = seeded_runs(site)
            wait_until_done(server.app("default"), "three")
    assert left, "retention ran out of things to delete"
    print(f"  in {SECONDS} s, {accepted:,} runs were made and {before - left:,} deleted")
    judge("share of the load that was taken", accepted / (RATE * SECONDS), at_least=0.99)
    report(samples)


def main():
    on_chosen_database(measure)

"""A server at rest with 100,000 schedules, and another app's runs while 10,000 of them tick."""

import asyncio
import time
from datetime import UTC, datetime
from itertools import pairwise
from statistics import median

from bench.cluster import durable_cluster
from bench.fairness import pushes, run_times
from bench.foliot_server import PATIENCE_SECONDS
from bench.report import ROUNDS, compare, judge, show
from bench.seeding import new_site
from bench.usage import cpu_seconds
from foliot.common.clock import MINUTE, SECOND, parse_time, system_clock
from foliot.store.models.flow import Schedule

SCHEDULES = 100_000
DUE = 10_000
_WATCHED_SECONDS = 10


def fill(site, count):
    with site.serving() as server:
        for app in (server.new_app("busy", site.handler_url), server.app("default")):
            app.register({"send": None})
        rule = {"workflow": "flow", "cron": "0 0 29 2 *", "params": {"customer": "x" * 20}}
        for name in ("busy", "default") if count else ():
            server.app(name).put("/schedules/s", rule).expect(201)
    columns = [field.column_name for field in Schedule._meta.sorted_fields]
    copied = ["'s' || n" if column == "id" else column for column in columns]
    with site.connect() as db:
        db.execute(f"""
            WITH RECURSIVE number (n) AS (
                SELECT {SCHEDULES} UNION ALL SELECT n + 1 FROM number WHERE n < {SCHEDULES + count}
            )
            INSERT INTO schedule ({", ".join(columns)})
            SELECT {", ".join(copied)} FROM schedule, number WHERE app_id = 'busy'
        """)
        if site.postgres_url:
            db.execute("VACUUM ANALYZE")


def processes(site, server):
    """On Postgres, with those that serve its connections."""
    if not site.postgres_url:
        return [server.process.pid]
    with site.connect() as db:
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        backends = db.execute(f"SELECT pid FROM pg_stat_activity WHERE {others} AND usesysid > 0")
        return [server.process.pid, *(pid for (pid,) in backends)]


def at_rest(full, empty):
    with full.serving() as one, empty.serving() as other:
        time.sleep(2)
        pids = {f"{SCHEDULES:,} schedules": processes(full, one), "none": processes(empty, other)}
        readings = {name: [] for name in pids}
        for pause in [0] + [_WATCHED_SECONDS] * ROUNDS:
            time.sleep(pause)
            for name, each in pids.items():
                readings[name].append(sum(map(cpu_seconds, each)))
    results = {
        name: [(later - earlier) * 100 / _WATCHED_SECONDS for earlier, later in pairwise(each)]
        for name, each in readings.items()
    }
    show(results, "% of a core", digits=1)
    compare(results, *pids, at_most=1.3)


def make_due(site):
    """Also the quiet app's one schedule. Returns the time from which they are."""
    minute = datetime.fromtimestamp(system_clock() // MINUTE * 60, UTC)
    soon = system_clock() + 2 * SECOND
    with site.connect() as db:
        db.execute(f"""
            UPDATE schedule SET cron = '{minute.minute} {minute.hour} * * *', next_at = {soon}
            WHERE app_id = 'default' OR (id > 's' AND id < 's{SCHEDULES + DUE}')
        """)
    return soon


def while_they_tick(site):
    with site.serving() as server:
        idle = asyncio.run(run_times(server, 10))
        times, answered = [], pushes(server)["answered"]
        due_at = make_due(site)
        time.sleep(max(0, due_at - system_clock()) / SECOND)
        while pushes(server)["answered"] - answered - 3 * len(times) <= DUE:
            assert system_clock() < due_at + PATIENCE_SECONDS * SECOND
            times += asyncio.run(run_times(server, 5))
        seconds = (system_clock() - due_at) / SECOND
        quiet = server.app("default")
        ticked = quiet.ended(quiet.get("/schedules/s").json["lastRunId"])
    print(f"  {DUE:,} ticks started their runs, which were pushed within {seconds:.0f} s")
    print(f"  another app's run: {median(times):.0f} ms, against {median(idle):.0f} ms when idle")
    judge("its slowest run, in seconds", max(times) / SECOND, at_most=2)
    late = (parse_time(ticked["endedAt"]) - due_at) / SECOND
    judge("from its own tick of that moment to the run's end, in seconds", late, at_most=2)


def main():
    with durable_cluster() as cluster:
        for name, where in {"SQLite": None, **({"Postgres": cluster} if cluster else {})}.items():
            with new_site(where) as full, new_site(where) as empty:
                fill(full, SCHEDULES)
                fill(empty, 0)
                print(f"  on {name}:")
                at_rest(full, empty)
                while_they_tick(full)

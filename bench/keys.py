"""What a start costs when 100,000 waiting tasks have as many keys, against when they have 100."""

import time
from functools import partial

from bench.cluster import durable_cluster
from bench.fairness import pushes, wait_for
from bench.report import compare, interleaved, show
from bench.seeding import multiply, new_site
from foliot.common.clock import system_clock

TASKS = 100_000
FEW_KEYS = 100
_WATCHED_SECONDS = 3


def fill(site, keys):
    with site.serving("--no-dispatch") as server:
        app = server.new_app("busy", site.handler_url)
        app.register({"work": {"limit": {"key": "params.customer", "concurrency": 5}}})
        original = app.start({"customer": "c"})
    start = system_clock() - TASKS
    multiply(site, ((original, start + number) for number in range(1, TASKS)))
    with site.connect() as db:
        db.execute(f"UPDATE task SET limit_id = limit_id || (run_id - run_id / {keys} * {keys})")
        db.execute("""
            INSERT INTO key_turn (line, group_id, limit_id, due_at)
            SELECT line, (SELECT min(group_id) FROM key_turn), limit_id, min(due_at)
            FROM task GROUP BY line, limit_id
        """)
        if site.postgres_url:
            db.execute("VACUUM ANALYZE")


def milliseconds_a_start(site):
    """With its push, its answer and the end of its run."""
    with site.serving() as server:
        before = pushes(server)["answered"]
        wait_for(lambda: pushes(server)["answered"] > before + 200)
        before, began = pushes(server)["answered"], time.perf_counter()
        time.sleep(_WATCHED_SECONDS)
        return (time.perf_counter() - began) * 1000 / (pushes(server)["answered"] - before)


def measure(many, few):
    names = f"{TASKS:,} keys", f"{FEW_KEYS} keys"
    sites = zip(names, (many, few), strict=True)
    results = interleaved({name: partial(milliseconds_a_start, site) for name, site in sites})
    show(results, "ms a start", digits=2)
    compare(results, *names, at_most=1.3)


def main():
    with durable_cluster() as cluster:
        for name, where in {"SQLite": None, **({"Postgres": cluster} if cluster else {})}.items():
            with new_site(where) as many, new_site(where) as few:
                fill(many, TASKS)
                fill(few, FEW_KEYS)
                print(f"  on {name}:")
                measure(many, few)

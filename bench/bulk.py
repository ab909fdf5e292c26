"""One job redrives 2,000 failed runs, while one sender keeps delivering."""

import asyncio
import time
from contextlib import closing
from statistics import median

from bench.foliot_server import PATIENCE_SECONDS, deliver, running_foliot, wait_until_done
from bench.http import Connection
from foliot.engine.core import prepare_run
from tests.support.local import Local

RUNS = 2000


def start_runs(server, app_id):
    """Through the engine, which is quicker than through HTTP."""
    with closing(Local(server.environ)) as local:
        version = local.store.read(lambda tx: local.engine.catalog.latest(tx, app_id, "flow"))
        new = prepare_run(version, {}, None, "bench")
        local.store.write(lambda tx: [local.engine.start(tx, new) for _ in range(RUNS)])


async def delivery_times(server, keep_going):
    """In milliseconds. `keep_going` is asked after every twenty."""
    connection, times = await Connection.open(server.process.port), []
    async with asyncio.timeout(PATIENCE_SECONDS):
        while len(times) % 20 or not times or keep_going(times):
            started = time.perf_counter()
            await deliver(connection)
            times.append((time.perf_counter() - started) * 1000)
    connection.transport.close()
    return times


def describe(times):
    return f"{len(times)} accepted, median {median(times):.1f} ms, slowest {max(times):.0f} ms"


def main():
    with running_foliot() as server:
        # With no handler, each run fails as it starts.
        app = server.new_app("mending", handler_url=None)
        app.register({"a": None})
        start_runs(server, app.id)
        app.patch("", {"handlerBaseUrl": server.handler_url}).expect(200)
        before = asyncio.run(delivery_times(server, lambda times: len(times) < 300))

        started = time.perf_counter()
        request = {"action": "redrive", "filter": {"status": "failed"}}
        job = f"/bulk-jobs/{app.post('/bulk-jobs', request).expect(202)['id']}"
        during = asyncio.run(
            delivery_times(server, lambda _: app.get(job).json["status"] == "running")
        )
        wait_until_done(app, "flow")
        seconds = time.perf_counter() - started
        assert app.get(job).json["done"] == RUNS
    print(f"  {RUNS:,} runs redriven and completed in {seconds:.1f} s")
    print(f"  deliveries before the job: {describe(before)}")
    print(f"  deliveries during the job: {describe(during)}")

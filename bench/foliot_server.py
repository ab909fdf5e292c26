"""A real `foliot serve` with its handler, and the load that is put on it."""

import asyncio
import hashlib
import hmac
import itertools
import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bench.http import Connection
from tests.support.databases import new_database
from tests.support.server import Server

SENDERS = 32
PATIENCE_SECONDS = 300
_SECRET = "whsec_bench"

THREE_STEPS = """
id: three
trigger:
  type: webhook
  auth: { mode: stripe, secret_from: BENCH_SECRET }
  dedup: { id_from: body.id }
  params_map: { order: body.order }
steps:
  a:
  b: { depends_on: [a] }
  c: { depends_on: [b] }
"""

_events = itertools.count()


@contextmanager
def running_foliot(cluster=None):
    """On SQLite, or on a new database of a Postgres cluster. Every setting is at its default."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="foliot-bench-")))
        environ = stack.enter_context(new_database(folder, cluster))
        handler = subprocess.Popen([sys.executable, "-m", "bench.handler"], stdout=subprocess.PIPE)
        stack.enter_context(handler)
        stack.callback(handler.kill)
        url = f"http://127.0.0.1:{int(handler.stdout.readline())}/"
        (folder / "three.yaml").write_text(THREE_STEPS)
        environ["BENCH_SECRET"] = _SECRET
        server = stack.enter_context(Server(folder, environ, "three.yaml", "--handler-url", url))
        server.get("/health").expect(200)
        server.environ, server.handler_url = environ, url
        yield server


async def deliver(connection):
    """One signed delivery of 500 bytes. Returns its run's id."""
    number = next(_events)
    body = json.dumps({"id": f"evt_{number:09}", "order": "x" * 464}).encode()
    at = str(int(time.time()))
    signature = hmac.new(_SECRET.encode(), f"{at}.".encode() + body, hashlib.sha256).hexdigest()
    status, answer = await connection.request(
        "POST", "/three", body, {"Stripe-Signature": f"t={at},v1={signature}"}
    )
    assert status == 202, answer
    return json.loads(answer)["run_id"]


def from_senders(server, count, send):
    """Await `send(connection)` this many times, from all the senders at once."""
    remaining = iter(range(count))

    async def sender():
        connection = await Connection.open(server.process.port)
        try:
            return [await send(connection) for _ in remaining]
        finally:
            connection.transport.close()

    async def all_senders():
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await asyncio.gather(*(sender() for _ in range(SENDERS)))

    return [result for results in asyncio.run(all_senders()) for result in results]


def wait_until_done(app, workflow):
    """Returns once every run of the workflow has completed, by the server's own account."""
    give_up_at = time.monotonic() + PATIENCE_SECONDS
    while newest := app.get(f"/runs?workflow={workflow}&status=running&limit=1").json["items"]:
        assert time.monotonic() < give_up_at, newest
        app.get(f"/runs/{newest[0]['id']}?waitSeconds=30")
    assert not app.get(f"/runs?workflow={workflow}&status=failed,cancelled&limit=1").json["items"]


def runs_per_second(server, count):
    """From the first delivery to the end of the last run."""
    started = time.perf_counter()
    from_senders(server, count, deliver)
    wait_until_done(server.app("default"), "three")
    return count / (time.perf_counter() - started)

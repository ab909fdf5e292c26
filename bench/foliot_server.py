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

from bench.certificate import write_certificate
from bench.http import Connection
from tests.support.databases import new_database
from tests.support.server import Server

SENDERS = 32
PATIENCE_SECONDS = 300
SECRET = "whsec_bench"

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
def running_handler(module, *arguments):
    """Runs the module as a process, and yields the URL that it listens on."""
    command = [sys.executable, "-m", module, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as handler:
        try:
            yield f"http://127.0.0.1:{int(handler.stdout.readline())}/"
        finally:
            handler.kill()


@contextmanager
def running_foliot(cluster=None, *flags, python=sys.executable, https=False):
    """On SQLite, or on a new database of a Postgres cluster. Only `flags` change a default."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="foliot-bench-")))
        environ = stack.enter_context(new_database(folder, cluster))
        if https:
            certificate = write_certificate(folder / "handler.pem")
            environ = environ | {"SSL_CERT_FILE": certificate}
            url = stack.enter_context(running_handler("bench.handler", certificate))
            url = url.replace("http:", "https:")
        else:
            url = stack.enter_context(running_handler("bench.handler"))
        yield stack.enter_context(serving(folder, environ, url, *flags, python=python))


@contextmanager
def serving(folder, environ, handler_url, *flags, python=sys.executable):
    """One node, with the workflow of three steps. Another `python` has another Foliot."""
    (folder / "three.yaml").write_text(THREE_STEPS)
    environ = environ | {"BENCH_SECRET": SECRET}
    command = [python, "-m", "foliot", "serve", "three.yaml", "--port", "0"]
    command += ["--handler-url", handler_url, *map(str, flags)]
    with Server(folder, environ, command=command) as server:
        server.get("/health").expect(200)
        server.environ, server.handler_url = environ, handler_url
        yield server


def new_event():
    """Its id, and its body of 500 bytes."""
    event_id = f"evt_{next(_events):09}"
    return event_id, json.dumps({"id": event_id, "order": "x" * 464}).encode()


def signature(signed):
    return hmac.new(SECRET.encode(), signed, hashlib.sha256).hexdigest()


async def deliver(connection, path="/three", more_headers=()):
    """One signed delivery. Returns its run's id."""
    (_, body), at = new_event(), int(time.time())
    headers = {"Stripe-Signature": f"t={at},v1={signature(f'{at}.'.encode() + body)}"}
    headers.update(more_headers)
    status, answer = await connection.request("POST", path, body, headers)
    assert status == 202, answer
    return json.loads(answer)["run_id"]


def from_senders(server, count, send):
    return to_ports([server.process.port], count, send)


def to_ports(ports, count, send, senders=SENDERS):
    """Await `send(connection)` this many times, from all the senders at once."""
    remaining = iter(range(count))

    async def sender(port):
        connection = await Connection.open(port)
        try:
            return [await send(connection) for _ in remaining]
        finally:
            connection.transport.close()

    async def all_senders():
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await asyncio.gather(*(sender(ports[n % len(ports)]) for n in range(senders)))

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

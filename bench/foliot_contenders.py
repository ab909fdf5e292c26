"""The ways in which `throughput` loads Foliot.

Each keeps a warm server up, and yields a function that measures runs a second and CPU for a run.
"""

import itertools
import sys
import time
from contextlib import contextmanager
from functools import partial

from ruamel.yaml import YAML

from bench.foliot_server import (
    SECRET,
    THREE_STEPS,
    deliver,
    from_senders,
    running_foliot,
    wait_until_done,
)
from bench.listening import free_ports, listening
from bench.usage import cpu_seconds

# What a sender such as Stripe adds, and then a reverse proxy that has ended TLS.
PROXIED = {
    "User-Agent": "Stripe/1.0 (+https://stripe.com/docs/webhooks)",
    "Accept": "*/*; q=0.5, application/xml",
    "Accept-Encoding": "gzip",
    "Cache-Control": "no-cache",
    "X-Forwarded-For": "192.0.2.10, 198.51.100.7",
    "X-Forwarded-Proto": "https",
    "X-Forwarded-Host": "hooks.example.com",
    "X-Forwarded-Port": "443",
    "X-Real-Ip": "192.0.2.10",
    "X-Request-Id": "7f3b0c1e9a5d4e2f8c6b1a0d9e8f7c6b",
}


@contextmanager
def at_a_file(count, cluster=None, **options):
    """At the address of a workflow file. `options` are those of `running_foliot`."""
    with running_foliot(cluster, **options) as server:
        yield _warm(server, [server.app("default")], deliver, count)


@contextmanager
def at_hooks(count, apps=1):
    """Through /hooks with a proxy's headers, to each app in turn."""
    with running_foliot() as server:
        made = [_new_app(server, f"shop-{n}", server.handler_url) for n in range(apps)]
        paths = itertools.cycle([f"/hooks/{app.id}/three" for app in made])
        yield _warm(server, made, lambda to: deliver(to, next(paths), PROXIED), count)


@contextmanager
def as_a_function(count, *, with_client):
    """On the server that Restate's service has. Without a client, each call ends a push."""
    [port] = free_ports(1)
    granian = [sys.executable, "-m", "granian", "--interface", "asginl", "--host", "127.0.0.1"]
    with running_foliot() as server:
        app = _new_app(server, "shop", f"http://127.0.0.1:{port}/", steps={"function": {}})
        variables = [f"FOLIOT_SIGNING_SECRET={app.signing_secret()}"]
        if with_client:
            variables += [f"FOLIOT_URL={server.url}", f"FOLIOT_TOKEN={app.key}"]
        command = ["env", *variables, *granian, "--port", str(port), "bench.function_app:app"]
        with listening(command, port) as handler:
            send = partial(deliver, path=f"/hooks/{app.id}/three")
            yield _warm(server, [app], send, count, handler)


def _new_app(server, name, handler_url, **changes):
    app = server.new_app(name, handler_url)
    app.put("/trigger-secrets/BENCH_SECRET", {"value": SECRET}).expect(204)
    app.put("/workflows/three", YAML(typ="safe").load(THREE_STEPS) | changes).expect(201)
    return app


def _warm(server, apps, send, count, handler=None):
    pids = {"cpu": server.process.pid} | ({"handler_cpu": handler} if handler else {})

    def run(runs):
        from_senders(server, runs, send)
        for app in apps:
            wait_until_done(app, "three")

    def measure():
        """From the first delivery to the end of the last run."""
        before = {name: cpu_seconds(pid) for name, pid in pids.items()}
        started = time.perf_counter()
        run(count)
        rate = count / (time.perf_counter() - started)
        used = {name: cpu_seconds(pid) - before[name] for name, pid in pids.items()}
        return {"rate": rate} | {name: seconds * 1000 / count for name, seconds in used.items()}

    run(count // 5)
    return measure

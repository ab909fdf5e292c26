"""Restate's server, with the workflow's service on granian."""

import sys
import tempfile
import time
import tomllib
from contextlib import contextmanager
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from subprocess import check_output

import urllib3

from bench.foliot_server import PATIENCE_SECONDS, new_event, to_ports
from bench.listening import free_ports, listening

_INSTALL = (
    "pip install -e '.[bench]' && "
    "npm install --ignore-scripts --no-save --prefix bench @restatedev/restate-server@1.8"
)
_CONFIGURATION = """
base-dir = "{folder}/data"
disable-telemetry = true
listen-mode = "tcp"
bind-ip = "127.0.0.1"
advertised-host = "127.0.0.1"
bind-port = {fabric}
admin.bind-port = {admin}
ingress.bind-port = {ingress}
"""


def _program():
    packages = Path(__file__).parent / "node_modules" / "@restatedev"
    return next(packages.glob("restate-server-*/bin/restate-server"), None)


def is_installed():
    if not (_program() and find_spec("restate") and find_spec("granian")):
        print(f"  Restate is skipped. Install it: {_INSTALL}")
        return False
    return True


@contextmanager
def running(partitions=None):
    """Yields the port that takes invocations, and that of the admin API."""
    fabric, admin, ingress, service = free_ports(4)
    granian = [sys.executable, "-m", "granian", "--interface", "asginl", "--host", "127.0.0.1"]
    with tempfile.TemporaryDirectory(prefix="foliot-bench-") as folder:
        file = Path(folder, "restate.toml")
        file.write_text(
            _CONFIGURATION.format(folder=folder, fabric=fabric, admin=admin, ingress=ingress)
        )
        # By default it logs the start and end of every invocation, and Foliot does not.
        server = [_program(), "--config-file", file, "--log-filter", "warn"]
        if partitions:
            server += ["--default-num-partitions", str(partitions)]
        _check_configuration(server)
        with (
            listening([*granian, "--port", str(service), "bench.restate_app:app"], service),
            listening(server, fabric, admin, ingress),
        ):
            _ask(admin, "/deployments", {"uri": f"http://127.0.0.1:{service}"})
            yield ingress, admin


def _check_configuration(server):
    """Restate ignores a setting that it does not know, so ask what it understood."""
    loaded = tomllib.loads(check_output([*server, "--dump-config"], env={}, text=True))
    for listener in (loaded, loaded["admin"], loaded["ingress"]):
        assert listener["bind-ip"] == "127.0.0.1"
    assert loaded["disable-telemetry"]
    assert not loaded["log-server"]["rocksdb-disable-wal-fsync"]


def _ask(admin, path, body):
    url, headers = f"http://127.0.0.1:{admin}{path}", {"Accept": "application/json"}
    reply = urllib3.request("POST", url, json=body, headers=headers, timeout=60)
    assert reply.status in (200, 201), reply.data
    return reply.json()


async def run_one(connection):
    """The event's id is the workflow's key, so a repeat would start nothing, as in Foliot."""
    event_id, body = new_event()
    answer = await connection.request("POST", f"/three/{event_id}/run", body)
    assert answer == (200, b'"done"'), answer


async def _start_one(connection):
    event_id, body = new_event()
    status, answer = await connection.request("POST", f"/three/{event_id}/run/send", body)
    assert status == 202, answer
    return event_id


def _rate_without_waiting(ingress, admin, count):
    """To the end of the last run by Restate's own clock, so that asking is not charged to it."""
    started = time.time()
    event_ids = sorted(to_ports([ingress], count, _start_one))
    newest = f"/restate/workflow/three/{event_ids[-1]}/attach"
    to_ports([ingress], 1, lambda connection: connection.request("GET", newest), senders=1)
    query = (
        "SELECT count(*) AS runs, max(completed_at) AS last FROM sys_invocation_status "
        f"WHERE completion_result = 'success' AND target_service_key >= '{event_ids[0]}'"
    )
    while (ended := _ask(admin, "/query", {"query": query})["rows"][0])["runs"] < count:
        assert time.time() < started + PATIENCE_SECONDS, ended
        time.sleep(1)
    return count / (datetime.fromisoformat(ended["last"]).timestamp() - started)


@contextmanager
def warm(count, partitions=None):
    """Yields a function that measures runs a second in two ways.

    Each sender waits for its run's end, or only for its acceptance.
    """

    def measure():
        started = time.perf_counter()
        to_ports([ingress], count, run_one)
        rate = count / (time.perf_counter() - started)
        return {"rate": rate, "rate_without_waiting": _rate_without_waiting(ingress, admin, count)}

    with running(partitions) as (ingress, admin):
        to_ports([ingress], count // 2, run_one)
        yield measure

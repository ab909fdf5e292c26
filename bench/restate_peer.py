"""Restate's server, with the workflow's service on granian."""

import sys
import tempfile
import tomllib
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from subprocess import check_output

import urllib3

from bench.foliot_server import new_event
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
    """Yields the port that takes invocations."""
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
            _register(admin, service)
            yield ingress


def _check_configuration(server):
    """Restate ignores a setting that it does not know, so ask what it understood."""
    loaded = tomllib.loads(check_output([*server, "--dump-config"], env={}, text=True))
    assert {part["bind-ip"] for part in (loaded, loaded["admin"], loaded["ingress"])} == {
        "127.0.0.1"
    }
    assert loaded["disable-telemetry"]
    assert not loaded["log-server"]["rocksdb-disable-wal-fsync"]


def _register(admin, service):
    reply = urllib3.request(
        "POST",
        f"http://127.0.0.1:{admin}/deployments",
        json={"uri": f"http://127.0.0.1:{service}"},
        timeout=60,
    )
    assert reply.status == 201, reply.data


async def run_one(connection):
    """The event's id is the workflow's key, so a repeat would start nothing, as in Foliot."""
    event_id, body = new_event()
    answer = await connection.request("POST", f"/three/{event_id}/run", body)
    assert answer == (200, b'"done"'), answer

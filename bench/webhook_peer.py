"""Debian's `webhook`: it checks a signature, runs one command, and stores nothing."""

import json
import shutil
import tempfile

from bench.foliot_server import SECRET, new_event, signature, to_ports
from bench.listening import free_ports, listening
from bench.timing import per_second

_HOOK = {
    "id": "three",
    "execute-command": "/bin/echo",
    "pass-arguments-to-command": [{"source": "payload", "name": "id"}],
    "include-command-output-in-response": True,
    "trigger-rule": {
        "match": {
            "type": "payload-hmac-sha256",
            "secret": SECRET,
            "parameter": {"source": "header", "name": "X-Signature"},
        }
    },
}


def is_installed():
    if shutil.which("webhook") is None:
        print("  webhook is skipped. Install it: apt-get install webhook")
        return False
    return True


async def _run_one(connection):
    event_id, body = new_event()
    headers = {"X-Signature": f"sha256={signature(body)}"}
    answer = await connection.request("POST", "/hooks/three", body, headers)
    assert answer == (200, f"{event_id}\n".encode()), answer


def runs_per_second(count):
    [port] = free_ports(1)
    with tempfile.NamedTemporaryFile("w", suffix=".json") as hooks:
        json.dump([_HOOK], hooks)
        hooks.flush()
        command = ["webhook", "-hooks", hooks.name, "-ip", "127.0.0.1", "-port", str(port)]
        with listening(command, port):
            return per_second(lambda runs: to_ports([port], runs, _run_one), count)

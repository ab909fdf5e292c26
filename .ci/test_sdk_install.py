"""The Python SDK as an app gets it: packed, and installed with nothing of the server."""

import json
import subprocess
import sys

import pytest

from tests.sdk.hosting import ended, new_app, real_server, start, until
from tests.support.process import REPO, Process

pytestmark = pytest.mark.timeout(420)

APP = """
from dataclasses import dataclass

from foliot_sdk import Steps, Task

steps = Steps()


@dataclass
class Params:
    rounds: int


@steps.step
def count(task: Task[Params]):
    squares = [task.run("square", pow, n, 2) for n in range(task.params.rounds)]
    return [*squares, task.wait("last", "go")["payload"]]


steps.worker().run()
"""


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_it_completes_a_loop_and_a_wait_alone_and_beside_the_server(tmp_path):
    clone, python = tmp_path / "clone", tmp_path / "venv/bin/python"
    run("git", "clone", "--quiet", REPO, clone)
    run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", clone / "sdk/python")
    [wheel] = (tmp_path / "dist").glob("*.whl")
    run(sys.executable, "-m", "venv", python.parents[1])
    (tmp_path / "app.py").write_text(APP)

    def pip(*arguments):
        return run(python, "-m", "pip", "--disable-pip-version-check", *arguments)

    def complete_a_run(server):
        client = new_app(server)
        run_id = start(client, {"count": {"dispatch": "pull", "signals": ["go"]}}, {"rounds": 3})
        env = {"FOLIOT_URL": client.url, "FOLIOT_TOKEN": client._token, "FOLIOT_APP": client.app}
        with Process([python, "app.py"], tmp_path, env=env):
            until(client, run_id, lambda run: (run["steps"]["count"]["waiting"] or {}).get("call"))
            client.signal_run(run_id, "go", 9)
            assert ended(client, run_id)["steps"]["count"]["output"] == [0, 1, 4, 9]

    with real_server(tmp_path) as server:
        pip("install", wheel)
        installed = {package["name"] for package in json.loads(pip("list", "--format=json"))}
        needed = {"foliot-sdk", "msgspec", "standardwebhooks", "urllib3"}
        assert installed - {"pip", "setuptools"} == needed
        assert list(python.parents[1].rglob("foliot_sdk/py.typed"))
        complete_a_run(server)

        pip("uninstall", "--yes", "foliot-sdk")
        pip("install", f"git+{clone.as_uri()}#subdirectory=sdk/python", clone)
        pip("check")
        same = "import foliot.sdk, foliot_sdk; assert foliot.sdk.Steps is foliot_sdk.Steps"
        run(python, "-I", "-c", same)
        complete_a_run(server)

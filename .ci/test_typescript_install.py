"""The TypeScript SDK as an app gets it: packed, or in the starter."""

import json
import signal
import subprocess

import pytest

from tests.cli.commands import Commands
from tests.sdk.hosting import ended, new_app, real_server, start, until
from tests.support.node import require_typescript
from tests.support.process import REPO, Process, foliot

pytestmark = pytest.mark.timeout(420)

APP = """
import { Steps, type Task } from "foliot-sdk";

const steps = new Steps().step("count", async (task: Task<{ rounds: number }>) => {
  const squares: number[] = [];
  for (let n = 0; n < task.params.rounds; n++) squares.push(await task.run("square", () => n * n));
  return [...squares, (await task.wait<bigint>("last", "go")).payload + 1n];
});

await steps.worker().run();
"""
INSTALL = ("npm", "install", "--no-audit", "--no-fund", "--prefer-offline")


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_package_needs_no_other_and_completes_a_loop_and_a_wait(tmp_path):
    require_typescript()
    sdk, app = tmp_path / "clone/sdk/typescript", tmp_path / "app"
    run("git", "clone", "--quiet", REPO, tmp_path / "clone")
    app.mkdir()
    run(*INSTALL, cwd=sdk)
    run("npm", "pack", "--pack-destination", app, cwd=sdk)
    (app / "package.json").write_text('{"type": "module"}')
    run(*INSTALL, *app.glob("*.tgz"), cwd=app)
    assert [each.name for each in (app / "node_modules").glob("[!.]*")] == ["foliot-sdk"]

    (app / "app.ts").write_text(APP)
    strictly = ("--strict", "--module", "nodenext", "--types", "node")
    types = ("--typeRoots", sdk / "node_modules/@types")
    run(sdk / "node_modules/.bin/tsc", *strictly, *types, "app.ts", cwd=app)
    with real_server(tmp_path) as server:
        client = new_app(server)
        run_id = start(client, {"count": {"dispatch": "pull", "signals": ["go"]}}, {"rounds": 3})
        env = {"FOLIOT_URL": client.url, "FOLIOT_TOKEN": client._token, "FOLIOT_APP": client.app}
        with Process(["node", "app.js"], app, env=env):
            until(client, run_id, lambda run: (run["steps"]["count"]["waiting"] or {}).get("call"))
            client.signal_run(run_id, "go", 2**63)
            assert ended(client, run_id)["steps"]["count"]["output"] == [0, 1, 4, 2**63 + 1]


def test_the_starter_works_as_init_says(tmp_path, monkeypatch):
    require_typescript()
    shop = tmp_path / "my shop"
    said = run(*foliot("init", shop, "--language", "typescript"))
    assert said.split()[-4:] == ["npm", "install", "foliot", "dev"]
    monkeypatch.chdir(shop)
    run(*INSTALL)
    run("npm", "run", "check")
    with Process(foliot("dev", "--port", 0), shop) as dev:
        cli = Commands(FOLIOT_URL=dev.wait_for_log(r"Address: +(\S+)")[1])
        sent = cli("send workflow.yaml payload.json").stdout.partition(" ")[2]
        welcome = cli.json("runs watch --timeout 30s", json.loads(sent)["run_id"])
        assert welcome["steps"]["send_welcome"]["output"] == {"subject": "Welcome, customer"}
        dev.signal(signal.SIGTERM)
        assert dev.wait_for_exit() == 0

import re
from pathlib import Path

import pytest


@pytest.fixture
def folder(cli):
    folder = Path("workflows")
    (folder / "refund").mkdir(parents=True)
    (folder / "refund" / "workflow.yaml").write_text("id: refund\nsteps: { pay: }")
    (folder / "order.yaml").write_text("id: order\r\ndescription: é\r\nsteps: { a: }", "utf-16")
    (folder / "payload.json").write_text('{"not": "a workflow"}')
    return folder


def test_a_key_for_deploying_previews_deploys_and_prunes(cli, app, folder):
    app.register({"a": None}, "old")
    key = app.post("/keys", {"name": "ci", "scope": "deploy"}).expect(201)["apiKey"]
    ci = cli.using(FOLIOT_TOKEN=key)
    preview = ci("deploy workflows --prune --dry-run").stdout
    assert re.search(r"order +created +1 .*\nrefund +created +1 .*\nold +deleted", preview)
    assert [workflow["id"] for workflow in app.items("/workflows")] == ["old"]
    assert "2 created, 1 deleted." in ci("deploy workflows --prune").stdout
    assert app.get("/workflows/order").json["description"] == "é"
    assert {item["change"] for item in ci.json("deploy workflows")["items"]} == {"unchanged"}


def test_faults_and_warnings_name_their_files(cli, app, folder):
    (folder / "bad.yaml").write_text("id: bad\nsteps:\n  a: { depends_on: b }")
    refusal = cli("deploy workflows", status=1).stderr
    assert re.search(r"workflows/bad.yaml: Invalid workflow: .*\(line 3\)", refusal)
    (folder / "bad.yaml").write_bytes(b"id: caf\xe9")
    assert re.search("bad.yaml:\n.*not UTF-8", cli("deploy workflows", status=1).stderr)
    assert app.items("/workflows") == []
    doubtful = (
        "id: odd\nsteps:\n  a:\n  b: { depends_on: a, when: { path: steps.a.status, eq: ok } }"
    )
    (folder / "bad.yaml").write_text(doubtful)
    assert "Warning: workflows/bad.yaml: " in cli("deploy workflows").stderr


def test_an_empty_folder_prunes_nothing(cli, app):
    app.register({"a": None})
    assert "holds no workflow" in cli("deploy . --prune", status=1).stderr
    assert len(app.items("/workflows")) == 1

"""Addresses under /hooks, and how they meet those of files."""

import pytest

from foliot.store.models.triggers import TriggerSecret
from tests.triggers.sending import (
    FORBIDDEN,
    PULLED,
    SECRET,
    TOKEN,
    document,
    mount,
    newest,
    set_secret,
    write_file,
)


def test_the_address_follows_the_registered_version(local, app):
    first, second = mount(app), mount(app, path="/a/b")
    assert first({}).expect(403) == FORBIDDEN
    assert app.run(second({}).expect(202)["run_id"])["version"] == 2
    local.deliver("/hooks/shop/a/b?ignored=1", {}).expect(202)
    local.get("/hooks/shop/a/b").expect(405)
    for near in ("/a/b", "/hooks/shop/a/b/", "/hooks/shop//a/b", "/hooks/SHOP/a/b", "/hooks/shop"):
        assert local.deliver(near, {}).expect(403) == FORBIDDEN

    assert app.register(PULLED)["triggerPath"] is None
    second({}).expect(403)
    mount(app, path="/a/b")({}).expect(202)
    app.delete("/workflows/flow").expect(204)
    second({}).expect(403)
    mount(app, path="/a/b")({}).expect(202)


def test_two_workflows_cannot_share_an_address(app):
    send = mount(app, path="/in")
    refusal = app.put("/workflows/rival", document("rival", path="/in")).expect(409)
    assert "'/hooks/shop/in' — workflow 'rival' conflicts with 'flow'" in refusal["message"]
    app.get("/workflows/rival").expect(404)
    app.delete("/workflows/flow").expect(204)
    mount(app, "rival", path="/in")
    assert app.run(send({}).expect(202)["run_id"])["workflow"] == "rival"


def test_a_registration_never_reads_the_environment(app, monkeypatch):
    monkeypatch.setenv("HOOK_SECRET", "from-the-environment")
    refusal = app.put("/workflows/flow", document(auth=TOKEN)).expect(400)
    assert "no trigger secret 'HOOK_SECRET'" in refusal["fields"]["trigger/auth/secret_from"][0]
    assert app.items("/workflows") == []
    set_secret(app)
    send = mount(app, auth=TOKEN)
    app.delete("/trigger-secrets/HOOK_SECRET").expect(204)
    send({}, {"X-Token": "from-the-environment"}).expect(403)


def test_apps_share_nothing(local, app):
    rival = local.new_app("rival")
    set_secret(app)
    send = mount(app, auth=TOKEN)
    rival.put("/workflows/flow", document(auth=TOKEN)).expect(400)
    set_secret(rival, "the-rivals-secret")
    send_to_rival = mount(rival, auth=TOKEN)
    send({}, {"X-Token": "the-rivals-secret"}).expect(403)
    run_id = send({}, {"X-Token": SECRET}).expect(202)["run_id"]

    [entry] = app.items(f"/deliveries?runId={run_id}")
    assert rival.items("/deliveries") == rival.items(f"/deliveries?runId={run_id}") == []
    rival.get(f"/deliveries/{entry['id']}").expect(404)
    rival.post(f"/deliveries/{entry['id']}/replay").expect(404)
    for path in ("/deliveries", "/trigger-secrets"):
        app.using(rival.key).get(path).expect(403)

    def copy_the_sealed_secret(tx):
        sealed = tx.get(TriggerSecret, TriggerSecret.app == "shop").sealed
        tx.change(TriggerSecret.update(sealed=sealed))

    local.store.write(copy_the_sealed_secret)
    send_to_rival({}, {"X-Token": SECRET}).expect(403)


def test_a_hook_counts_against_its_workspaces_share(local, app):
    mount(app)
    assert local.services.receiver.find("/hooks/shop/flow").share == "default"


def test_a_trigger_that_outlives_its_plugin_refuses(local, app, monkeypatch, caplog):
    mount(app)({}).expect(202)
    accepted, send = newest(app), mount(app, "unused")
    monkeypatch.delitem(local.services.plugins.auth_modes, "none")
    assert send({}).expect(403) == FORBIDDEN
    reason = "the plugin for auth mode 'none' is not installed"
    assert reason in newest(app)["reason"]
    assert reason in caplog.text
    assert reason in app.post(f"/deliveries/{accepted['id']}/replay").expect(409)["message"]


def test_the_api_does_not_move_a_file(with_files, tmp_path):
    local = with_files(write_file(tmp_path, path="/in"))
    app = local.app("default")

    def version_at(path):
        return app.run(local.deliver(path, {}).expect(202)["run_id"])["version"]

    unchanged = app.put("/workflows/flow", document(path="/in")).expect(200)
    assert unchanged == {"id": "flow", "version": 1, "triggerPath": "/in", "warnings": []}
    local.deliver("/hooks/default/in", {}).expect(403)
    mount(app, path="/in", dedup=False)
    assert (version_at("/in"), version_at("/hooks/default/in")) == (1, 2)
    app.delete("/workflows/flow").expect(204)
    assert version_at("/in") == 1
    local.deliver("/hooks/default/in", {}).expect(403)


@pytest.mark.parametrize("path", ["/in", "/hooks/in"])
def test_a_file_does_not_move_a_hook(local, with_files, tmp_path, monkeypatch, path):
    app = local.new_app("default")
    send = mount(app)
    monkeypatch.setenv("HOOK_SECRET", SECRET)
    with_files(write_file(tmp_path, path=path, auth=TOKEN)).deliver(
        path, {}, {"X-Token": SECRET}
    ).expect(202)
    repeated = app.put("/workflows/flow", document(path=path, auth=TOKEN)).expect(200)
    assert (repeated["version"], repeated["triggerPath"]) == (2, None)
    assert app.run(send({}).expect(202)["run_id"])["version"] == 1
    local.deliver(f"/hooks/default{path}", {}, {"X-Token": SECRET}).expect(403)

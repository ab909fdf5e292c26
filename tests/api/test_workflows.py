import threading

import gevent
from gevent.event import Event

from foliot.api.workflows import workflow_upload
from foliot.fairness.budget import Budget
from tests.support.databases import READONLY_TOKEN

YAML = {"Content-Type": "application/yaml"}
SOURCE = """# Kept as written.
id: flow
trigger: { type: webhook, path: /in, auth: { mode: none } }
steps:
  a:
"""


def put(app, source=SOURCE, workflow="flow"):
    return app.put(f"/workflows/{workflow}", source.encode(), YAML)


def test_versions_and_their_addresses(app):
    first = {"id": "flow", "version": 1, "triggerPath": "/hooks/shop/in", "warnings": []}
    assert put(app).expect(201) == first
    assert put(app, "\ufeff" + SOURCE.replace("\n", "\r\n") + "# More.").expect(200) == first
    assert put(app, SOURCE + "  b:\n").expect(201) == first | {"version": 2}
    app.register({"a": None}, "plain")

    listed = [(w["id"], w["version"], w["triggerPath"]) for w in app.items("/workflows?limit=1")]
    assert listed == [("flow", 2, "/hooks/shop/in"), ("plain", 1, None)]
    assert app.get("/workflows/flow").expect(200)["triggerPath"] == "/hooks/shop/in"
    old = app.get("/workflows/flow?version=1").expect(200)
    assert (old["source"], old["latestVersion"], old["triggerPath"]) == (SOURCE, 2, None)
    app.get("/workflows/flow?version=3").expect(404)


def test_a_deleted_workflow_starts_no_run_and_its_runs_go_on(local, app):
    put(app)
    run_id = app.start()
    app.using(READONLY_TOKEN).delete("/workflows/flow").expect(403)
    app.delete("/workflows/flow").expect(204)
    for gone in ("/workflows/flow", "/workflows/%00"):
        app.delete(gone).expect(404)
        app.get(gone).expect(404)
    app.post("/runs", {"workflow": "flow"}).expect(404)
    assert app.get("/workflows/flow?version=1").expect(200)["triggerPath"] is None
    local.complete("a")
    assert app.run(run_id)["status"] == "completed"
    again = put(app).expect(201)
    assert (again["version"], again["triggerPath"]) == (1, "/hooks/shop/in")


def test_a_refused_file_says_why_and_stores_nothing(app):
    refusal = put(app, SOURCE.replace("webhook", "cron")).expect(400)
    assert refusal["message"].startswith("Invalid workflow: trigger/type must be equal to constant")
    assert list(refusal["fields"]) == ["trigger/type"]
    assert list(put(app, workflow="other").expect(400)["fields"]) == ["id"]
    assert "256 KiB" in put(app, SOURCE.ljust(256 * 1024 + 1, "#")).expect(400)["message"]
    assert "256 KiB" in put(app, SOURCE.ljust(2 * 1024**2, "#")).expect(413)["message"]
    assert app.items("/workflows") == []
    put(app, SOURCE.ljust(256 * 1024, "#")).expect(201)


def test_a_slow_file_holds_up_no_request_and_apps_take_turns(local, app, monkeypatch):
    rival, load = local.new_app("rival"), workflow_upload.load_workflow
    order, queued, released = [], Event(), threading.Event()

    def slow_load(source, modes, checker):
        if len(source) < 1000:
            order.append(source.decode().rpartition("#")[2])
            assert released.wait(20)
        return load(source, modes)

    class Watched(Budget):
        def take(self, app_id, ticket):
            queued.set()
            return super().take(app_id, ticket)

    def upload(client):
        queued.clear()
        greenlet = gevent.spawn(put, client, f"{SOURCE}#{client.id}")
        assert queued.wait(20)
        return greenlet

    monkeypatch.setattr(workflow_upload, "load_workflow", slow_load)
    monkeypatch.setattr(workflow_upload, "_waiting", Watched(4))
    uploads = [upload(client) for client in (app, app, rival)]
    try:
        assert put(app).expect(429)["error"] == "too_many_registrations"
        put(app, "#" * 300_000).expect(400)
        assert app.items("/workflows") == []
    finally:
        released.set()
    assert [greenlet.get().status for greenlet in uploads] == [201, 200, 201]
    assert order == ["shop", "rival", "shop"]

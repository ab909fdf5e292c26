"""What is particular to scoped keys. test_matrix.py holds each scope against every route."""

import gevent
import pytest

from foliot.access.secrets import scoped_keys
from foliot.common.clock import MINUTE, format_time
from foliot.errors import Unavailable
from foliot.store.models.tenants import ScopedKey

PULL = {"work": {"dispatch": "pull"}}


@pytest.fixture
def app(team):
    return team.new_app(handlerBaseUrl="https://handler.example/tasks?code=hunter2")


def new_key(app, scope="read", **more):
    return app.post("/keys", {"name": f"for {scope}", "scope": scope, **more}).expect(201)


def test_four_keys_carry_a_run_from_deployment_to_its_end(app):
    keys = {scope: new_key(app, scope) for scope in ("deploy", "start", "work", "read")}
    deploy, start, work, read = (app.using(key["apiKey"]) for key in keys.values())
    deploy.register(PULL)
    run_id = start.start()
    work.answer(work.claim()[0], output=1).expect(200)
    assert start.run(run_id)["status"] == "completed"
    assert read.history(run_id)[0]["actor"] == f"app:{app.id}/{keys['start']['id']}"
    assert "scope is read" in read.get("").expect(403)["message"]
    assert "scope is start" in start.post(f"/runs/{run_id}/cancel").expect(403)["message"]


@pytest.mark.parametrize("meanwhile", ["kept", "deleted", "rotated"])
def test_a_waiting_claim_gets_no_task_once_its_key_is_gone(foliot, app, monkeypatch, meanwhile):
    app.register(PULL)
    key, claims = new_key(app, "work"), foliot.services.waiting_claims
    watching = claims.watching

    def change_key_and_start_a_run():
        if meanwhile == "deleted":
            app.delete(f"/keys/{key['id']}").expect(204)
        elif meanwhile == "rotated":
            app.post("/api-key/rotate", {"reason": "leaked"}).expect(200)
        app.start()

    def once_it_waits(wanted, woken):
        gevent.spawn(change_key_and_start_a_run).get()
        woken.set()
        return watching(wanted, woken)

    monkeypatch.setattr(claims, "watching", once_it_waits)
    worker = app.using(app.key if meanwhile == "rotated" else key["apiKey"])
    answer = worker.post("/tasks/claim", {"waitSeconds": 30})
    [run] = app.items("/runs")
    expected = (200, "running") if meanwhile == "kept" else (401, "waiting")
    assert (answer.status, run["steps"]["work"]["status"]) == expected


def test_lists_across_apps_show_a_key_only_its_own(foliot, team, app):
    other = team.new_app("other")
    for each in (app, other):
        each.register(PULL)
        each.start()
    read, start = (foliot.using(new_key(app, scope)["apiKey"]) for scope in ("read", "start"))
    for key in (read, start):
        assert [run["appId"] for run in key.items("/runs")] == [app.id]


def test_a_key_is_shown_once_and_its_scope_cannot_be_retyped(foliot, app):
    made = new_key(app)
    key = made.pop("apiKey")
    assert key.startswith("fol_read_") and app.items("/keys") == [made]
    row = foliot.store.read(lambda tx: tx.get(ScopedKey, ScopedKey.id == made["id"]))
    assert key[9:] not in repr(row.__data__) + app.get("/audit").body.decode()
    assert app.using(key.replace("read", "work", 1)).post("/tasks/claim").status == 401


def test_the_history_has_who_made_a_key_and_its_last_use_even_once_deleted(foliot, team, app):
    made = new_key(app, reason="a dashboard")
    key = app.using(made["apiKey"])

    def last_use_after(seconds):
        foliot.advance(seconds)
        key.get("/runs").expect(200)
        return app.items("/keys")[0]["lastUsedAt"]

    assert made["lastUsedAt"] is None
    first = last_use_after(1)
    assert first == format_time(foliot.now) == last_use_after(59)
    last = last_use_after(1)
    assert last == format_time(foliot.now)

    foliot.app(app.id).delete(f"/keys/{made['id']}", {"reason": "leaked"}).expect(204)
    assert key.get("/runs").status == 401
    assert app.delete(f"/keys/{made['id']}").expect(404)["error"] == "key_not_found"
    assert app.items("/keys") == []
    history = app.items("/audit")
    assert [(e["action"], e["subject"], e["actor"], e["reason"]) for e in history] == [
        ("key.delete", made["id"], "ops", "leaked"),
        ("key.create", made["id"], team.owner.actor, "a dashboard"),
    ]
    for shown in (entry["key"] for entry in history):
        assert (shown["name"], shown["scope"]) == ("for read", "read")
        assert (shown["createdBy"], shown["lastUsedAt"]) == (team.owner.actor, last)


def test_a_key_ends_at_its_time_and_not_with_the_apps_own(foliot, app):
    made = new_key(app, expiresAt=format_time(foliot.now + MINUTE))
    key = app.using(made["apiKey"])
    app.post("/api-key/rotate", {"reason": "due"}).expect(200)
    foliot.advance(59.999)
    assert key.get("/runs").status == 200
    foliot.advance(0.001)
    assert key.get("/runs").status == 401
    assert [listed["expiresAt"] for listed in app.items("/keys")] == [made["expiresAt"]]


@pytest.mark.parametrize(
    "fault",
    [{"scope": "admin"}, {"name": " "}, {"name": "a\nb"}, {"expiresAt": "2020-01-01T00:00:00Z"}],
)
def test_a_bad_request_names_its_field_and_makes_nothing(app, fault):
    refusal = app.post("/keys", {"name": "ci", "scope": "deploy"} | fault).expect(400)
    assert list(refusal["fields"]) == list(fault)
    assert app.items("/keys") == app.items("/audit") == []


def test_an_app_has_only_so_many(app, monkeypatch):
    monkeypatch.setattr(scoped_keys, "MAX_KEYS", 2)
    first, _ = new_key(app), new_key(app)
    assert app.post("/keys", {"name": "x", "scope": "read"}).expect(409)["error"] == "too_many_keys"
    app.delete(f"/keys/{first['id']}").expect(204)
    new_key(app)
    assert len(app.items("/keys?limit=1")) == 2


def test_a_key_still_reads_while_nothing_can_be_written(foliot, app, monkeypatch):
    def full(*_):
        raise Unavailable("The disk is full.")

    key = app.using(new_key(app)["apiKey"])
    monkeypatch.setattr(foliot.store, "write", full)
    assert key.get("/runs").status == 200

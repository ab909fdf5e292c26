"""Several workflows at one address."""

import json

import pytest

from foliot.engine.values import scope
from foliot.errors import StartupError
from foliot.triggers import collisions
from tests.triggers.sending import (
    GITHUB,
    TOKEN,
    document,
    everything_stored,
    github_proof,
    mount,
    set_secret,
    write_file,
)

SHARED = {"path": "/in", "shared": True}
BY_ID = {"dedup": {"id_from": "body.id"}}
NUMBER = {"properties": {"n": {"type": "number"}}}


def only(*kinds):
    return {"filter": {"path": "body.type", "value": list(kinds)}}


def by_workflow(app, query=""):
    return {entry["workflow"]: entry for entry in reversed(app.items(f"/deliveries{query}"))}


def test_each_workflow_judges_the_delivery_and_its_copies_for_itself(app):
    mount(app, "receipt", **SHARED, **BY_ID, **only("paid"))
    mount(app, "refund", **SHARED, **BY_ID, **only("refunded"))
    send = mount(app, "audit", **SHARED)
    first = send({"id": "e1", "type": "paid"}).expect(202)
    started = {run["workflow"]: run["id"] for run in app.items("/runs")}
    assert first == {
        "status": "accepted",
        "run_id": started["audit"],
        "results": [
            {"workflow": "audit", "status": "accepted", "run_id": started["audit"]},
            {"workflow": "receipt", "status": "accepted", "run_id": started["receipt"]},
            {"workflow": "refund", "status": "ignored", "run_id": None},
        ],
    }
    again = send({"id": "e1", "type": "paid"}).expect(202)
    assert [each["status"] for each in again["results"]] == ["accepted", "deduplicated", "ignored"]


def test_the_reply_is_of_the_outcome_that_matters_most(local):
    app = local.new_app(handler_url=None)
    mount(app, "a", **SHARED, **only("never"))
    mount(app, "b", **SHARED, dedup={"id_from": "body.id"}, **only("x"))

    def send(**more):
        answer = app.deliver("/hooks/shop/in", {"id": 1, "type": "x", "n": "text"} | more)
        return answer.status, answer.json.get("error") or answer.json["status"]

    assert send(type="y") == (200, "ignored")
    assert send() == (202, "accepted")
    assert send() == (200, "deduplicated")
    mount(app, "c", **SHARED, **only("x"), schema=NUMBER, params_map={"n": "body.n"})
    assert send() == (400, "params_invalid")
    mount(app, "d", **SHARED, **only("x"), steps={"pushed": None})
    assert send() == (500, "spawn_failed")
    assert send(id=2) == (202, "accepted")


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ({"shared": False}, "both must say 'shared: true'"),
        ({"auth": TOKEN}, "the same 'auth'"),
        ({"reply": {"status": 204}}, "the same 'reply'"),
        ({"refusal_status": 401}, "the same 'refusal_status'"),
        ({"media_types": ["text/plain"]}, "the same 'media_types'"),
        ({"url_check": True}, "the same 'url_check'"),
    ],
)
def test_workflows_that_disagree_collide(app, second, words):
    set_secret(app)
    mount(app, "a", **SHARED)
    refusal = app.put("/workflows/b", document("b", **SHARED | second)).expect(409)
    assert refusal["error"] == "path_collision"
    assert words in refusal["message"]
    mount(app, "b", **SHARED)
    app.put("/workflows/a", document("a", **SHARED | second)).expect(409)


def test_a_deployment_changes_what_all_must_agree_on(app):
    set_secret(app)
    for auth in (TOKEN, GITHUB):
        files = [json.dumps(document(name, auth=auth, **SHARED)) for name in "ab"]
        app.put("/workflows", {"files": files}).expect(200)
    reply = app.deliver("/hooks/shop/in", b"{}", github_proof(b"{}")).expect(202)
    assert len(reply["results"]) == 2


def test_an_address_takes_only_so_many(app, monkeypatch):
    monkeypatch.setattr(collisions, "MAX_SHARERS", 2)
    mount(app, "a", **SHARED)
    mount(app, "b", **SHARED)
    assert "At most 2" in app.put("/workflows/c", document("c", **SHARED)).expect(409)["message"]


def test_files_share_too(with_files, tmp_path):
    files = [write_file(tmp_path, name, **SHARED) for name in "ba"]
    local = with_files(*files)
    results = local.deliver("/in", {}).expect(202)["results"]
    assert [each["workflow"] for each in results] == ["a", "b"]
    assert {each["triggerPath"] for each in local.app("default").items("/workflows")} == {"/in"}
    with pytest.raises(StartupError, match="path collision on '/in'"):
        with_files(*files, write_file(tmp_path, "c", path="/in"))


def test_a_refusal_is_logged_for_each(app):
    set_secret(app)
    mount(app, "a", auth=GITHUB, **SHARED)
    assert mount(app, "b", auth=GITHUB, **SHARED)({}).expect(403) == {"error": "forbidden"}
    assert by_workflow(app, "?outcome=forbidden").keys() == {"a", "b"}


@pytest.mark.parametrize("order", ["abc", "cba"])
def test_the_body_is_stored_once_and_stays_until_its_last_entry_is_erased(local, app, order):
    for name in "abc":
        send = mount(app, name, **SHARED, **only("never"))
    send(b'{"name": "Ada Byron"}').expect(200)
    entries = by_workflow(app)
    for name in order:
        assert everything_stored(local).count("Ada Byron") == 1
        path = f"/deliveries/{entries[name]['id']}"
        assert app.get(path).expect(200)["body"] == '{"name": "Ada Byron"}'
        app.delete(path).expect(204)
    assert "Ada Byron" not in everything_stored(local)


def test_a_purge_with_deliveries_leaves_the_body_in_no_other_workflows_entry(local, app):
    mount(app, "a", **SHARED)
    run_id = mount(app, "b", **SHARED, **only("never"))({"name": "Ada Byron"}).json["run_id"]
    app.post(f"/deliveries/{by_workflow(app)['b']['id']}/replay").expect(200)
    app.post(f"/runs/{run_id}/cancel").expect(200)
    app.delete(f"/runs/{run_id}", {"deliveries": True}).expect(204)
    assert "Ada Byron" not in everything_stored(local)


def test_a_replay_is_for_one_workflow(app):
    mount(app, "a", **SHARED, **only("wrong"))
    mount(app, "b", **SHARED)({"type": "paid"}).expect(202)
    mount(app, "a", **SHARED, **only("paid"))
    app.post(f"/deliveries/{by_workflow(app)['a']['id']}/replay").expect(200)
    assert [run["workflow"] for run in app.items("/runs")] == ["a", "b"]


def test_a_label_that_costs_too_much_to_read_is_left_out_and_stops_no_workflow(app, monkeypatch):
    monkeypatch.setattr(scope, "MAX_EFFORT", 1000)
    options = {"path": "/in", "shared": True, "params_map": {"id": "body.id", "all": "body.all"}}
    mount(app, "plain", **options)
    send = mount(app, "tagged", labels={"first": "params.all.0", "id": "params.id"}, **options)
    results = send({"id": 7, "all": [0] * 100}).expect(202)["results"]
    assert [app.run(each["run_id"])["labels"] for each in results] == [{}, {"id": "7"}]

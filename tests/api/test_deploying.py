import json

import pytest


def file(name, path=None, **more):
    trigger = (
        {"trigger": {"type": "webhook", "path": path, "auth": {"mode": "none"}}} if path else {}
    )
    return json.dumps({"id": name, "steps": {"a": None}, **trigger, **more})


def deploy(app, *files, **options):
    return app.put("/workflows", {"files": files, **options})


def changes(answer):
    return [(item["id"], item["version"], item["change"]) for item in answer.expect(200)["items"]]


def everything(app):
    return app.items("/workflows"), app.items("/schedules")


@pytest.fixture
def deployed(app):
    files = file("same"), file("edited", "/in"), file("old", schedule={"cron": "@daily"})
    assert changes(deploy(app, *files)) == [(n, 1, "created") for n in ("same", "edited", "old")]
    return everything(app)


def test_a_dry_run_says_what_a_deployment_then_does(local, app, deployed):
    files = file("same"), file("edited", description="2"), file("new", "/in")
    foreseen = deploy(app, *files, prune=True, dryRun=True)
    assert changes(foreseen) == [
        ("same", 1, "unchanged"),
        ("edited", 2, "updated"),
        ("new", 1, "created"),
        ("old", 1, "deleted"),
    ]
    assert everything(app) == deployed
    assert deploy(app, *files, prune=True).json == foreseen.json
    assert [w["id"] for w in app.items("/workflows")] == ["edited", "new", "same"]
    assert app.items("/schedules") == []
    run_id = local.deliver("/hooks/shop/in", {}).expect(202)["run_id"]
    assert app.run(run_id)["workflow"] == "new"


def test_a_dry_run_leaves_no_version_for_another_to_be_taken_for(local, app):
    deploy(app, file("flow", steps={"imagined": None}), dryRun=True).expect(200)
    app.register({"real": None})
    app.start()
    assert [task["step"] for task in local.pushes()] == ["real"]


def test_without_prune_the_others_stay(app, deployed):
    assert changes(deploy(app, file("same"))) == [("same", 1, "unchanged")]
    assert everything(app) == deployed


def test_every_file_at_fault_is_named_and_nothing_changes(app, deployed):
    refusal = deploy(app, file("new"), "id: [", file("x", steps={}), file("new"), prune=True)
    assert list(refusal.expect(400)["fields"]) == ["files.1", "files.2", "files.3"]
    assert everything(app) == deployed


def test_a_missing_secret_or_a_collision_changes_nothing(app, deployed):
    signed = file(
        "signed", trigger={"type": "webhook", "auth": {"mode": "github", "secret_from": "S"}}
    )
    refusal = deploy(app, file("new"), signed).expect(400)
    assert (refusal["error"], list(refusal["fields"])) == ("secret_missing", ["files.1"])
    assert deploy(app, file("new"), file("rival", "/in")).expect(409)["error"] == "path_collision"
    assert everything(app) == deployed
    app.put("/trigger-secrets/S", {"value": "a trigger secret"}).expect(204)
    assert changes(deploy(app, signed)) == [("signed", 1, "created")]


def test_addresses_are_judged_as_they_will_be(app):
    deploy(app, file("one", "/a"), file("two", "/b")).expect(200)
    swapped = deploy(app, file("one", "/b"), file("two", "/a")).expect(200)["items"]
    assert [item["triggerPath"] for item in swapped] == ["/hooks/shop/b", "/hooks/shop/a"]
    assert changes(deploy(app, file("three", "/a"), prune=True))[0] == ("three", 1, "created")


def test_too_many_are_refused(app, monkeypatch, deployed):
    assert list(deploy(app, *[file("x")] * 251).expect(400)["fields"]) == ["files"]
    monkeypatch.setattr("foliot.api.workflows.workflows.MAX_DEPLOYED", 1)
    assert list(deploy(app, file("same"), prune=True).expect(400)["fields"]) == ["prune"]

import handler
import pytest


@pytest.fixture(autouse=True)
def workflow(foliot, monkeypatch):
    monkeypatch.setattr(handler, "platform", handler.Platform())
    foliot.load("workflow.yaml", steps=handler.steps)


def push(foliot, commit, repository="shop/web", ref="refs/heads/main"):
    event = {"ref": ref, "after": commit, "deleted": False, "repository": {"full_name": repository}}
    return foliot.deliver("deploy-main", event, {"X-GitHub-Event": "push"})


def test_only_main_is_deployed(foliot):
    run = push(foliot, "a1").run
    foliot.advance(seconds=12)
    assert (run.state, handler.platform.asked) == ({"live": "shop/web:a1"}, {"shop/web:a1": 2})
    assert push(foliot, "b2", ref="refs/heads/draft").reply["status"] == "ignored"


def test_of_three_quick_pushes_only_the_last_is_built(foliot):
    other = push(foliot, "d4", "shop/api").run
    runs = []
    for commit in ("a1", "b2", "c3"):
        runs.append(push(foliot, commit).run)
        foliot.advance(seconds=5)
    foliot.advance(minutes=1)
    assert [len(run.steps["build"].tasks) for run in runs] == [0, 0, 1]
    assert (runs[2].state["live"], other.state["live"]) == ("shop/web:c3", "shop/api:d4")


def test_a_push_during_a_rollout_has_it_stopped_first(foliot):
    old = push(foliot, "a1").run
    foliot.advance(seconds=11)
    foliot.hold("stop_rollout")
    new = push(foliot, "b2").run
    assert new.steps["debounce"].waiting["reason"] == "concurrency"
    old.steps["stop_rollout"].complete()
    foliot.advance(seconds=12)
    assert (old.status, old.state, new.state) == ("cancelled", {}, {"live": "shop/web:b2"})


def test_a_build_whose_worker_goes_silent_starts_again(foliot):
    foliot.hold("build")
    build = push(foliot, "a1").run.steps["build"]
    foliot.advance(seconds=45)
    assert (build.error["class"], build.attempts) == ("lease_expired", 2)

import pytest
from handler import steps


@pytest.fixture(autouse=True)
def workflow(foliot):
    foliot.load("workflow.yaml", steps=steps)


def push(foliot, commit, repository="shop/web", ref="refs/heads/main"):
    event = {"ref": ref, "after": commit, "deleted": False, "repository": {"full_name": repository}}
    return foliot.deliver("deploy-main", event, {"X-GitHub-Event": "push"})


def test_only_main_is_deployed(foliot):
    assert push(foliot, "a1").run.state == {"live": "shop/web:a1"}
    assert push(foliot, "b2", ref="refs/heads/draft").reply["status"] == "ignored"


def test_a_newer_push_supersedes_those_that_are_queued(foliot):
    foliot.hold("build")
    first, second, third = (push(foliot, commit).run for commit in ("a1", "b2", "c3"))
    assert second.status == "cancelled"
    assert third.steps["build"].waiting["reason"] == "concurrency"
    assert push(foliot, "d4", "shop/api").run.steps["build"].status == "running"

    first.steps["build"].complete({"image": "built"})
    assert (first.status, third.steps["build"].status) == ("completed", "running")


def test_a_build_whose_worker_goes_silent_starts_again(foliot):
    foliot.hold("build")
    build = push(foliot, "a1").run.steps["build"]
    foliot.advance(seconds=35)
    assert (build.error["class"], build.attempts) == ("lease_expired", 2)

from foliot.common.clock import format_time
from foliot.store.flow import processes
from foliot.store.runs.records import Failure
from foliot.store.search import failure_groups
from tests.support.databases import READONLY_TOKEN

NOTHING = {
    "running": 0,
    "stuck": 0,
    "backlog": {"total": 0, "queued": 0, "worker": 0, "paused": 0},
    "oldestDueTask": None,
    "lastPush": None,
    "pauses": [],
    "morePauses": False,
    "failures": [],
    "moreFailures": False,
    "signalWaits": {"runs": 0, "nearest": []},
    "handlerProblem": None,
    "skippingSchedules": [],
    "moreSkippingSchedules": False,
}


def health(app):
    return app.using(READONLY_TOKEN).get("/health").expect(200)


def test_the_backlog_is_what_could_start_now(local, app):
    quiet = local.new_app("quiet")
    app.register({"a": {"dispatch": "pull"}, "b": {"dispatch": "pull"}}, "pulled")
    app.register({"a": None, "held": None, "nap": {"sleep": {"seconds": 900}}})
    app.post("/workflows/flow/steps/held/pause", {"reason": "carrier down"}).expect(200)
    began = format_time(local.now)
    oldest = app.start(workflow="pulled")
    app.claim(steps=["a"])
    local.now += 1000
    app.start(workflow="pulled")
    app.start()
    local.fail("a", retryable=True)
    assert health(app)["backlog"] == {"total": 4, "queued": 0, "worker": 3, "paused": 1}

    local.now += 299_000
    report = health(app)
    assert (report["running"], report["stuck"], report["backlog"]["queued"]) == (3, 1, 1)
    assert report["oldestDueTask"] == {
        "runId": oldest,
        "workflow": "pulled",
        "step": "b",
        "reason": "worker",
        "dueAt": began,
    }
    assert report["pauses"] == [
        {
            "workflow": "flow",
            "step": "held",
            "actor": "ops",
            "reason": "carrier down",
            "at": began,
            "backlog": 1,
        }
    ]
    assert health(quiet) == NOTHING


def test_failures_are_grouped_by_workflow_step_and_class(local, app):
    app.register({"a": None})
    for message in ("first", "second"):
        app.start()
        local.fail("a", message)
    retrying = app.start()
    local.fail("a", "thi\0rd", retryable=True)
    garbled = app.start()
    local.reply("a", 200, b"[]")
    app.start()
    local.complete("a")

    common, rare = health(app)["failures"]
    causes = [(each["message"], each["count"]) for each in common["messages"]]
    assert causes == [("thi\0rd", 1), ("second", 1), ("first", 1)]
    assert common == {
        "workflow": "flow",
        "step": "a",
        "class": "handler_error",
        "count": 3,
        "failed": 2,
        "retrying": 1,
        "message": "thi\0rd",
        "runId": retrying,
        "filter": {"workflow": "flow", "failure": "a:handler_error"},
        "messages": common["messages"],
        "moreMessages": False,
    }
    assert (rare["class"], rare["count"], rare["runId"]) == ("invalid_response", 1, garbled)
    assert rare["message"] == app.run(garbled)["error"]["message"]
    assert len(app.items("/runs?workflow=flow&step=a&errorClass=handler_error")) == 3

    app.post(f"/runs/{garbled}/redrive").expect(200)
    assert health(app)["failures"] == [common]


def test_a_run_that_could_not_start_has_no_step(local):
    bare = local.new_app("bare", handler_url=None)
    bare.register({"a": None})
    bare.start()
    [group] = health(bare)["failures"]
    assert (group["step"], group["class"], group["count"]) == (None, "spawn_failed", 1)
    assert "handlerBaseUrl" in group["message"]
    assert len(bare.items(f"/runs?failure={group['filter']['failure']}")) == 1


def test_it_says_when_it_has_left_failures_out(local, app, monkeypatch):
    monkeypatch.setattr(failure_groups, "MAX_FAILED_RUNS", 2)
    app.register({"a": None})
    for count, has_more in [(1, False), (2, False), (2, True)]:
        newest = app.start()
        local.fail("a")
        report = health(app)
        [group] = report["failures"]
        assert (group["count"], group["runId"], report["moreFailures"]) == (count, newest, has_more)


def test_the_last_of_several_pushes_in_one_write(local, app):
    failures = [None, Failure("handler_error", "", 503), None, Failure("timeout", "")]
    local.store.write(lambda tx: [processes.note_push(tx, app.id, each) for each in failures])
    assert health(app)["lastPush"]["errorClass"] == "timeout"


def test_the_last_push(local, app):
    for failure, expected in [
        (Failure("handler_error", "", 503), ("failed", "handler_error", 503)),
        (None, ("succeeded", None, None)),
    ]:
        local.store.write(lambda tx, failure=failure: processes.note_push(tx, app.id, failure))
        push = health(app)["lastPush"]
        assert (push["outcome"], push["errorClass"], push["status"]) == expected
        assert push["at"] == format_time(local.now)

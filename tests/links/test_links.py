import logging
from contextlib import closing

import pytest

from foliot.common import logs
from tests.engine.calls.talking import call, hand_back, record
from tests.engine.repairing import repair
from tests.support.local import Local

BASE = "https://foliot.example"
WAIT = {"signal": "approved", "fail_on": "rejected", "links": True}
STEPS = {
    "ask": None,
    "approval": {"depends_on": "ask", "wait": WAIT, "description": "Pay <b>Ann & Co</b>?"},
    "pay": {"depends_on": "approval"},
}


@pytest.fixture
def local(database):
    with closing(Local(database | {"FOLIOT_PUBLIC_URL": BASE})) as local:
        yield local


@pytest.fixture
def run_id(app):
    app.register(STEPS)
    return app.start()


def follow(local, url, method="POST", body=None, headers=None):
    return local.using(None).request(method, url.removeprefix(BASE), body, headers)


def test_get_shows_a_button_and_post_answers_once(local, app, run_id):
    links = local.pushed("ask")["links"]["approval"]
    assert links["approved"].startswith(f"{BASE}/@link/")
    local.complete("ask")
    page = follow(local, links["approved"], "GET")
    assert b"Pay &lt;b&gt;Ann &amp; Co" in page.body and b"<button>approved" in page.body
    assert app.statuses(run_id)["approval"] == "waiting"
    form = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "text/html"}
    assert follow(local, links["approved"], body=b"note=caf%C3%A9", headers=form).status == 200
    assert local.pushed("pay")["inputs"]["approval"]["payload"] == {"note": "café"}
    assert [
        follow(local, url, way).status for url in links.values() for way in ("GET", "POST")
    ] == [410] * 4
    assert follow(local, links["approved"][:-1] + "x").status == 404


def test_a_link_works_before_its_wait_and_is_the_same_on_a_retry(local, app, run_id):
    links = local.pushed("ask")["links"]["approval"]
    local.fail("ask", retryable=True)
    local.advance(5)
    assert local.pushed("ask")["links"]["approval"] == links
    assert follow(local, links["rejected"], body=b"{broken").status == 400
    follow(local, links["rejected"], body={"why": 1}).expect(202)
    follow(local, links["approved"]).expect(410)
    local.complete("ask")
    assert app.run(run_id)["error"]["class"] == "signal_rejected"


def test_unused_links_work_again_unless_their_task_runs_again(local, app, run_id):
    links = local.pushed("ask")["links"]["approval"]
    local.complete("ask")
    follow(local, links["rejected"]).expect(202)
    repair(app, run_id, "redrive")
    follow(local, links["rejected"]).expect(410)
    assert follow(local, links["approved"], "GET").status == 200
    repair(app, run_id, "rewind", step="ask")
    follow(local, links["approved"]).expect(410)
    follow(local, local.pushed("ask")["links"]["approval"]["approved"]).expect(202)


def test_a_functions_links_answer_the_next_wait_of_their_name_alone(local, app):
    app.register({"f": {"signals": ["yes", "no"]}})
    run_id = app.start()
    task, wait = local.pushed("f"), {"signals": ["yes", "no"]}
    links = record(app, task, call("ok", links=wait)).expect(200)["calls"][0]["output"]
    hand_back(local, task, call("mail", output=None), call("other", wait=wait))
    follow(local, links["yes"]).expect(202)
    hand_back(local, "f", call("other"), call("ok", wait=wait))
    calls = {each["name"]: each for each in local.pushed("f")["calls"]}
    assert (calls["ok"]["output"]["signal"], calls["other"]["status"]) == ("yes", "waiting")
    follow(local, links["no"]).expect(410)

    repair(app, run_id, "rewind", step="f", call=call("mail"))
    renewed = local.pushed("f")["calls"][0]["output"]
    follow(local, links["no"]).expect(410)
    follow(local, renewed["yes"]).expect(202)


def test_a_link_that_comes_back_is_masked(local, app, run_id):
    url = local.pushed("ask")["links"]["approval"]["approved"]
    local.fail("ask", f"could not send {url}", retryable=True)
    local.advance(5)
    local.complete("ask", output=url, state={"url": url})
    token = url.rpartition("/")[2]
    for path in ("", "/history", "/steps/ask/output"):
        body = app.get(f"/runs/{run_id}{path}").body
        assert token.encode() not in body and b"lnk_***" in body
    line = logs.FORMATTER.format(logging.makeLogRecord({"msg": f"GET {url}"}))
    assert token not in line


def test_in_development_a_server_uses_its_own_address(serve):
    server = serve(env={"FOLIOT_ENV": "development"})
    app = server.new_app("shop", None)
    app.register(STEPS | {"ask": {"dispatch": "pull"}, "pay": {"dispatch": "pull"}})
    run_id = app.start()
    url = app.claim()[0]["links"]["approval"]["approved"]
    assert url.startswith(server.url)
    server.deliver(url.removeprefix(server.url), {}).expect(202)
    assert [signal["actor"] for signal in app.run(run_id)["storedSignals"]] == ["link"]

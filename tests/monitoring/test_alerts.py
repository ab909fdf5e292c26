"""The two duties on a fake clock, posting to a real receiver."""

import re
from ipaddress import ip_address

import gevent
import pytest

from foliot.egress.client import HandlerClient
from foliot.monitoring.alerts import message as alert_message
from foliot.monitoring.alerts import posting
from foliot.monitoring.alerts.finding import FindAlerts
from foliot.monitoring.alerts.posting import Alerts
from foliot.store.monitoring.alert_groups import AlertGroup
from foliot.store.monitoring.alerts import Due
from tests.triggers.sending import TOKEN, mount, set_secret

SECRET_PATH = "/services/hunter2"


class Watch:
    def __init__(self, local, receiver):
        self.local, self.receiver = local, receiver
        self.finder = FindAlerts(local.store)
        self.teller = self.posting_to(receiver.url + SECRET_PATH)
        self.after(0)

    def posting_to(self, url, **network):
        return Alerts(self.local.store, url, HandlerClient(posting.GUARD, 1, **network))

    def after(self, seconds):
        """The groups that are posted once this much time has passed."""
        before = len(self.receiver.received)
        self.local.now += seconds * 1000
        while self.finder.tick() == 0:
            pass
        self.teller.tick()
        return [group for message in self.receiver.tasks[before:] for group in message["alerts"]]

    @property
    def text(self):
        return self.receiver.tasks[-1]["text"]


@pytest.fixture
def watch(local, handler):
    return Watch(local, handler)


def fail_runs(local, app, count, step="a", workflow="flow"):
    for _ in range(count):
        run_id = app.start(workflow=workflow)
        local.fail(step, "out of stock")
    return run_id


def told(groups, *members):
    return sorted(tuple(group[member] for member in members) for group in groups)


def test_failed_runs_are_grouped_and_throttled(local, app, watch):
    app.register({"a": None})
    app.register({"b": None}, "other")
    newest = fail_runs(local, app, 3)
    app.start()
    local.complete("a")
    assert watch.after(9) == [], "a transaction of that moment may yet commit"
    [group] = watch.after(6)
    assert group == {
        "kind": "failed_runs",
        "appId": "shop",
        "workflow": "flow",
        "step": "a",
        "cause": "handler_error",
        "count": 3,
        "foundAt": group["foundAt"],
        "runId": newest,
        "deliveryId": None,
        "scheduleId": None,
    }
    assert re.fullmatch(
        r"Foliot: 3 runs failed in app `shop`, workflow `flow`, step `a` \(handler_error\), "
        rf"found [\d-]+ \d\d:\d\d UTC\n    Run `{newest}`: `out of stock`",
        watch.text,
    )

    fail_runs(local, app, 1)
    fail_runs(local, app, 1, "b", "other")
    assert watch.after(30) == [], "at most one message a minute"
    fail_runs(local, app, 1)
    assert told(watch.after(31), "workflow", "count") == [("other", 1)]
    assert watch.after(500) == [], "a group that was told is quiet for ten minutes"
    assert told(watch.after(61), "workflow", "count") == [("flow", 2)]
    assert watch.after(3600) == []


def test_stuck_runs_are_told_each_hour_while_they_last(local, app, watch):
    retry = {"backoff": "fixed", "base_delay_ms": 0}
    app.register({"a": {"retry": retry}})
    app.register({"a": {"dispatch": "pull"}}, "unclaimed")
    app.register({"a": None}, "paused")
    app.register({"a": {"sleep": {"seconds": 9999}}, "b": {"wait": {"signal": "go"}}}, "dormant")
    app.post("/workflows/paused/steps/a/pause").expect(200)
    runs = [app.start(workflow=name) for name in ("flow", "unclaimed", "paused", "dormant")]
    for _ in range(2):
        local.fail("a", retryable=True)
    assert watch.after(61) == []
    local.fail("a", "try later", retryable=True)
    assert told(watch.after(61), "kind", "runId") == [("stuck_runs", runs[0])]
    assert "1 run is stuck" in watch.text
    assert "`try later`" in watch.text
    assert told(watch.after(180), "workflow") == [("paused",), ("unclaimed",)]
    assert {run["id"] for run in app.items("/runs?stuck=true")} == set(runs[:3])

    assert watch.after(1800) == []
    app.post(f"/runs/{runs[0]}/cancel").expect(200)
    app.post(f"/runs/{runs[2]}/cancel").expect(200)
    app.start(workflow="unclaimed")
    assert told(watch.after(1801), "workflow", "count") == [("unclaimed", 2)]


def test_refused_deliveries_are_told_by_outcome(local, app, watch):
    set_secret(app)
    guarded, send = mount(app, "guarded", auth=TOKEN), mount(app)
    guarded({}).expect(403)
    guarded({}).expect(403)
    send({}).expect(202)
    send(b"{").expect(400)
    local.deliver("/nowhere", {}).expect(403)
    [unreadable] = app.items("/deliveries?outcome=rejected")
    app.post(f"/deliveries/{unreadable['id']}/replay")
    groups = watch.after(50)
    assert told(groups, "kind", "workflow", "cause", "count") == [
        ("refused_deliveries", "flow", "rejected", 1),
        ("refused_deliveries", "guarded", "forbidden", 2),
    ]
    assert (unreadable["id"],) in told(groups, "deliveryId")
    assert "the body cannot be read" in watch.text


def test_a_failing_receiver_loses_nothing_and_its_url_stays_secret(local, app, watch, caplog):
    app.register({"a": None})
    purged = fail_runs(local, app, 2)
    working, dialled = watch.teller, []

    def refuse(address, port, timeout):
        dialled.append(str(address))
        raise ConnectionRefusedError

    watch.receiver.respond = lambda message: (404, SECRET_PATH.encode(), {})
    assert len(watch.after(15)) == 1
    assert watch.after(30) == []
    app.delete(f"/runs/{purged}").expect(204)
    fail_runs(local, app, 1)
    for address in ("10.0.0.7", "169.254.1.1"):
        watch.teller = watch.posting_to(
            f"http://hunter2.example{SECRET_PATH}",
            resolve=lambda host, port, address=address: [ip_address(address)],
            connect=refuse,
        )
        watch.after(61)
    watch.teller, watch.receiver.respond = working, lambda message: (200, b"ok", {})
    assert told(watch.after(3 * 86400), "count") == [(3,)]
    assert watch.after(3600) == []

    assert dialled == ["10.0.0.7"]
    for problem in ("answered 404", "could not be reached", "is not an address"):
        assert f"FOLIOT_ALERT_URL {problem}" in caplog.text
    assert "hunter2" not in caplog.text


def test_processes_that_race_count_and_tell_once(local, app, watch):
    app.register({"a": None})
    fail_runs(local, app, 2)
    local.now += 15_000
    gevent.joinall([gevent.spawn(FindAlerts(local.store).tick) for _ in range(3)], raise_error=True)
    tellers = [watch.posting_to(watch.receiver.url) for _ in range(3)]
    gevent.joinall([gevent.spawn(teller.tick) for teller in tellers], raise_error=True)
    [message] = watch.receiver.tasks
    assert told(message["alerts"], "count") == [(2,)]


def test_a_process_frozen_in_its_post_does_not_take_later_failures_for_told(plain, handler):
    app, watch = plain.new_app(), Watch(plain, handler)
    app.register({"a": None})
    fail_runs(plain, app, 2)

    class Frozen:
        def post(self, *request, **limits):
            watch.teller = awake
            assert told(watch.after(61), "count") == [(2,)]
            fail_runs(plain, app, 1)
            watch.after(15)
            return HandlerClient(posting.GUARD, 0).post(*request, **limits)

        def close(self):
            pass

    awake, watch.teller = watch.teller, Alerts(plain.store, handler.url, Frozen())
    watch.after(15)
    assert told(watch.after(601), "count") == [(1,)]


def test_an_app_with_many_groups_does_not_crowd_out_another(local, app, watch, monkeypatch):
    monkeypatch.setattr(posting, "GROUPS_IN_A_MESSAGE", 2)
    other = local.new_app("other")
    other.register({"a": None})
    for workflow in ("one", "two", "three"):
        app.register({"a": None}, workflow)
        fail_runs(local, app, 1, workflow=workflow)
    local.now += 15_000
    watch.finder.tick()
    fail_runs(local, other, 1)
    assert told(watch.after(15), "appId") == [("other",), ("shop",)]
    assert watch.text.endswith("Groups left for the next message: 2")
    assert told(watch.after(61), "appId") == [("shop",), ("shop",)]


def test_a_clock_that_is_set_back_silences_nothing(plain, handler):
    app, watch = plain.new_app(), Watch(plain, handler)
    app.register({"a": None})
    watch.after(-86400)
    fail_runs(plain, app, 1)
    assert told(watch.after(15), "count") == [(1,)]


def test_users_text_is_inert_in_slack():
    hostile = "<!channel> <@U1> <https://a.example|bank> b.example @here `*x*` &lt;\n\0\u202e"
    group = AlertGroup("failed_runs", "a", "w", "s", "handler_error", 1, "id", hostile + "x" * 999)
    message = alert_message.compose(Due([(group, 0)], 0))
    _, example = message["text"].splitlines()
    assert not re.search(r"[<>]|://|@\w|\.example|&(?!lt;|gt;|amp;)", example)
    assert re.fullmatch(r"    Run `id`: `[^`]{200,300}…`", example)
    assert example.replace("\u200b", "").startswith(
        "    Run `id`: `&lt;!channel&gt; &lt;@U1&gt; &lt;https://a.example|bank&gt; b.example "
        r"@here '*x*' &amp;lt;\n\x00\u202exx"
    )
    assert "channel" not in str(message["alerts"])


def test_skipped_ticks_are_told_once_an_hour(local, app, watch):
    app.register({"a": {"wait": {"signal": "go"}}})
    app.put("/schedules/c-1", {"workflow": "flow", "cron": "* * * * *"}).expect(201)

    def after_a_tick():
        local.advance(40)
        local.advance(20)
        return watch.after(20)

    groups = [group for _ in range(4) for group in after_a_tick()]
    members = "kind", "workflow", "cause", "scheduleId", "runId"
    assert told(groups, *members) == [("skipped_ticks", "flow", "overlap", "c-1", None)]
    assert "is still running" in watch.text

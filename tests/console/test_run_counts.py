import pytest

from foliot.common.clock import MINUTE, format_time
from foliot.store.search import run_counts

HOUR = 60 * MINUTE


@pytest.fixture
def history(local, app):
    """Two hours ago a run completed and one failed; now one of each of two apps is running."""
    other = local.new_app("other")
    local.now = (local.now // HOUR + 1) * HOUR
    for each in (app, other):
        each.register({"work": None})
    app.start()
    local.complete("work")
    app.start()
    local.fail("work")
    local.advance(7200)
    app.start()
    other.start()


def totals(reply):
    return [(i["completed"], i["failed"], i["running"]) for i in reply.expect(200)["intervals"]]


def test_runs_are_counted_by_start_and_status(local, app, history):
    reply = local.get("/runs/counts?intervals=3")
    assert totals(reply) == [(1, 1, 0), (0, 0, 0), (0, 0, 2)]
    assert reply.json["intervals"][0]["startsAt"] == format_time(local.now - 2 * HOUR)
    assert reply.json["cutAt"] is None
    assert totals(local.get("/runs/counts?intervals=2&appId=other")) == [(0, 0, 0), (0, 0, 1)]

    own = local.using(app.key)
    assert totals(own.get("/runs/counts?intervals=1")) == [(0, 0, 1)]
    assert totals(own.get("/runs/counts?intervals=1&appId=other")) == [(0, 0, 0)]
    assert "intervals" in local.get("/runs/counts?intervals=501").expect(400)["fields"]


def test_only_the_newest_runs_are_counted(local, history, monkeypatch):
    monkeypatch.setattr(run_counts, "MOST_COUNTED", 2)
    reply = local.get("/runs/counts?intervals=3")
    assert totals(reply) == [(0, 0, 0), (0, 0, 0), (0, 0, 2)]
    assert reply.json["cutAt"] == format_time(local.now)

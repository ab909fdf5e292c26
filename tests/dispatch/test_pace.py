"""The duty that leases a backlog, tick by tick, on a clock that the test moves."""

import json
from collections import Counter

import pytest

from foliot.dispatch.pace import ACTIVE_FOR, BATCH, GIVE_WAY_MS, MOST_GIVEN_MS, PERIOD_MS, Pace
from foliot.dispatch.pushes import Pushes
from foliot.dispatch.sender import Sender
from foliot.engine.attempts import Completed
from foliot.engine.core import prepare_run

BACKLOG = 90


class Scene:
    def __init__(self, local):
        self.local = local
        self.busy, self.quiet = local.new_app("busy"), local.new_app("quiet")
        self.busy.register({"a": None, "b": {"depends_on": ["a"]}})
        self.quiet.register({"a": None})
        engine, held = local.engine, local.engine.outlet
        engine.outlet = None
        version = local.store.read(lambda tx: engine.catalog.latest(tx, "busy", "flow"))
        new = prepare_run(version, {}, None, "test")
        local.store.write(lambda tx: [engine.start(tx, new) for _ in range(BACKLOG)])
        engine.outlet = sender = Sender(local.store, engine, None, None, 256)
        sender.send, self.sent = held.send, held.sent
        self.duty = Pushes(local.store, engine, sender)

    def tick(self):
        """How many pushes it started."""
        before = len(self.sent)
        self.pause = self.duty.tick()
        return len(self.sent) - before


@pytest.fixture
def scene(local, monkeypatch):
    monkeypatch.setattr(Pace, "note_commit", lambda *_: None)  # It reads a real clock.
    return Scene(local)


def test_a_backlog_makes_way_while_another_app_is_active(local, scene):
    assert scene.tick() == 32

    scene.quiet.start()
    assert (scene.tick(), scene.pause) == (0, GIVE_WAY_MS / 1000)
    local.now += GIVE_WAY_MS
    assert scene.tick() == BATCH

    # The next steps of runs under way count against the batch, and cannot use up all of it.
    for answered, leased in ((2, BATCH - 2), (BATCH + 1, 1)):
        for push in scene.sent[:answered]:
            local.end_push(json.loads(push.body), Completed())
        assert scene.tick() == leased

    local.now += ACTIVE_FOR
    assert scene.tick() == 32


def flooding(now=0):
    paced = Pace()
    paced.begin(now, Counter(), {"busy"})
    paced.note_leased("busy", 32)
    return paced


def tick(paced, now, **started):
    paced.begin(now, Counter(started), {"busy"})
    room = paced.room_for("busy", 32)
    paced.note_leased("busy", room)
    return room


def test_an_app_that_never_rests_cannot_stop_a_backlog():
    paced = flooding()
    rooms = [tick(paced, now, other=1) for now in range(10 * PERIOD_MS)]
    assert rooms.count(0) <= 10 * MOST_GIVEN_MS
    assert set(rooms) == {0, BATCH}


def test_a_backlog_matches_another_app_that_is_busy_too():
    assert tick(flooding(), 1, other=20) == 20


def test_only_the_app_that_floods_gives_way():
    paced = flooding()
    paced.begin(1, Counter(other=1), {"busy", "retrying"})
    assert [paced.room_for(app, 32) for app in ("busy", "retrying")] == [0, BATCH]


def test_two_backlogs_do_not_wait_for_each_other():
    paced = Pace()
    for now in range(3):
        paced.begin(now, Counter(one=2, two=2) if now else Counter(), {"one", "two"})
        for app in ("one", "two"):
            room = paced.room_for(app, 32)
            assert room >= BATCH - 2
            paced.note_leased(app, room)


def test_a_batch_grows_with_the_quickest_commit():
    paced = flooding()
    assert tick(paced, 1, other=1) == 0
    for milliseconds in (40, 5, 900):
        paced.note_commit(milliseconds)
    assert tick(paced, 1000) == 20


def test_a_clock_that_is_set_back_does_not_prolong_a_wait():
    paced = flooding(10_000)
    assert [tick(paced, 10_000, other=1), tick(paced, 5000)] == [0, BATCH]

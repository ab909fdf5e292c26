"""The order in which a worker starts and stops its services, with real signals."""

import os
import signal
from types import SimpleNamespace

import gevent
import pytest
from gevent.event import Event

from foliot.server.lifecycle import Lifecycle


class Story:
    """A worker and its services. `signals` says what is sent when each moment is reached."""

    def __init__(self, signals, *, graceful_timeout=30, drains=True):
        self.alive, self.age = True, 2
        self.cfg = SimpleNamespace(graceful_timeout=graceful_timeout)
        self.moments, self.graces = [], []
        self._signals, self._drains, self._stop_begun = dict(signals), drains, Event()

    def _reach(self, moment):
        self.moments.append(moment)
        if number := self._signals.pop(moment, None):
            os.kill(os.getpid(), number)
        return number

    def handle_exit(self, number, frame):
        self.alive = False

    def serve(self):
        self._reach("serve")
        (self._stop_begun if self._drains else Event()).wait(20)
        self._reach("drained")

    def start(self):
        self._reach("start")

    def begin_stop(self):
        self._reach("begin_stop")
        self._stop_begun.set()

    def stop(self, grace_seconds):
        self.graces.append(grace_seconds)
        if self._reach("stop"):
            gevent.sleep(grace_seconds)


@pytest.fixture
def run(monkeypatch):
    numbers = (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT)
    before = {number: signal.getsignal(number) for number in numbers}
    install, installed = gevent.signal_handler, []
    monkeypatch.setattr(gevent, "signal_handler", lambda *args: installed.append(install(*args)))

    def run(story):
        Lifecycle(story, story.serve, story).run()
        return story

    yield run
    for handler in installed:
        handler.cancel()
    for number, handler in before.items():
        signal.signal(number, handler)


def test_sigterm_stops_claims_at_once_and_the_services_after_the_last_request(run):
    story = run(Story({"serve": signal.SIGTERM}))
    assert story.moments == ["start", "serve", "begin_stop", "drained", "stop"]
    assert 15 < story.graces[0] < 30


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGQUIT])
def test_a_quick_stop_gives_no_grace(run, number):
    story = run(Story({"serve": number}, drains=False))
    assert (story.moments[2:], story.graces) == (["begin_stop", "stop"], [0])


def test_a_request_that_never_ends_does_not_keep_the_services_from_stopping(run):
    story = run(Story({"serve": signal.SIGTERM}, graceful_timeout=0.1, drains=False))
    assert story.moments[2:] == ["begin_stop", "stop"]
    assert story.graces[0] < 0.05


def test_a_quick_stop_cuts_a_graceful_one_short(run):
    story = run(Story({"serve": signal.SIGTERM, "stop": signal.SIGQUIT}))
    assert story.graces[1:] == [0]

from types import SimpleNamespace

import pytest

from foliot.fairness import quiet_apps


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=100.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(quiet_apps, "time", clock)
    return clock


@pytest.fixture
def is_quiet_after(clock):
    apps = quiet_apps.QuietApps()

    def write(names):
        for name in names:
            apps.note_write(name)
        return apps.is_one_beside_another

    return write


def test_an_app_that_is_alone_needs_no_short_commits(is_quiet_after):
    assert not is_quiet_after("a")
    assert not is_quiet_after("a" * 1000)


def test_a_quiet_app_counts_from_its_first_write_until_long_after_its_last(is_quiet_after, clock):
    assert is_quiet_after("a" * 1000 + "b")
    clock.now += 9
    assert is_quiet_after("a" * 1000)
    clock.now += 2
    assert not is_quiet_after("a")


def test_apps_that_are_all_busy_need_none_until_one_slows_down(is_quiet_after):
    assert not is_quiet_after("abcd" * 100)
    assert is_quiet_after("abc" * 100 + "d")
    assert not is_quiet_after("abcd" * 100)

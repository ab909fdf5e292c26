"""Requests that arrive together share one read of their addresses, and none gets a stale one."""

import gevent
import pytest
from gevent.event import Event

from foliot.errors import Unavailable
from foliot.triggers.lookups import Lookups
from tests.triggers.sending import mount


class HeldReads:
    """A store whose reads take their snapshot at once, and return when they are let go."""

    def __init__(self, store):
        self._store, self.count = store, 0
        self.has_read, self.let_go = Event(), Event()

    def look_up(self, query):
        self.count += 1
        result = self._store.look_up(query)
        self.has_read.set()
        self.let_go.wait()
        return result


def test_each_of_many_gets_its_own_answer_from_one_read(local, app):
    mount(app, "a"), mount(app, "b")
    store = HeldReads(local.store)
    store.let_go.set()
    lookups, ready = Lookups(store), Event()

    def find(name):
        ready.wait()
        return lookups.find(f"/hooks/shop/{name}")

    finding = [gevent.spawn(find, name) for name in ["a", "b", "a", *range(2000)]]
    gevent.idle()
    ready.set()
    a, b, again, *others = [each.get() for each in finding]
    assert a == again and a.version_ids != b.version_ids
    assert (set(others), store.count) == ({None}, 1)


def test_a_request_does_not_join_a_read_that_has_begun(local, app):
    mount(app)
    store = HeldReads(local.store)
    lookups = Lookups(store)
    early = gevent.spawn(lookups.find, "/hooks/shop/flow")
    store.has_read.wait()
    app.delete("/workflows/flow").expect(204)
    late = gevent.spawn(lookups.find, "/hooks/shop/flow")
    gevent.idle()
    store.let_go.set()
    assert early.get() is not None
    assert late.get() is None


def test_an_outage_reaches_the_request_and_is_not_remembered(local, app, monkeypatch):
    def fail(_):
        raise Unavailable("no database")

    mount(app)
    lookups = Lookups(local.store)
    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(local.store, "look_up", fail)
        lookups.find("/hooks/shop/flow")
    assert lookups.find("/hooks/shop/flow").workspace_id == "default"

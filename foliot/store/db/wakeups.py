"""Hints that something was committed. They can be lost, so every watcher also polls slowly."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress

import gevent
from gevent.event import Event

from foliot.errors import Unavailable

POLL_SECONDS = 1.0
_DEBOUNCE_SECONDS = 0.02


class Wakeups:
    def __init__(self) -> None:
        self._watchers: dict[str, set[Event]] = {}
        self._broadcast: Callable[[Collection[str]], None] | None = None
        self._unsent: set[str] = set()

    @contextmanager
    def watch(self, *topics: str) -> Iterator[Event]:
        """An event that is set by each hint. Clear it before looking, never after."""
        event = Event()
        for topic in topics:
            self._watchers.setdefault(topic, set()).add(event)
        try:
            yield event
        finally:
            for topic in topics:
                self._watchers[topic].discard(event)
                if not self._watchers[topic]:
                    del self._watchers[topic]

    def wake(self, topic: str) -> None:
        """Wake this process's watchers."""
        for event in self._watchers.get(topic, ()):
            event.set()

    def announce(self, topics: Collection[str]) -> None:
        """Wake the watchers of every process."""
        for topic in topics:
            self.wake(topic)
        if self._broadcast and topics:
            if not self._unsent:
                gevent.spawn_later(_DEBOUNCE_SECONDS, self._send)
            self._unsent.update(topics)

    def share_through(self, broadcast: Callable[[Collection[str]], None] | None) -> None:
        self._broadcast = broadcast

    def _send(self) -> None:
        topics, self._unsent = self._unsent, set()
        with suppress(Unavailable):
            if self._broadcast:
                self._broadcast(topics)

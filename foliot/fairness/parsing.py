"""Turns at parsing JSON from outside, which costs far more memory and time than its bytes."""

import gc
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import gevent

from foliot.fairness.budget import WaitingBudget

MAX_BYTES_AT_ONCE = 16 * 1024**2
"""Parsed, they can take 25 times the room."""

SMALL_BYTES = 4 * 1024
"""A body up to this size costs about what its connection does, and waits for nothing."""

_AT_ONCE = nullcontext()
_LARGE_BYTES = 32 * 1024
_SHORTEST_REST_SECONDS = 0.005
_LONGEST_REST_SECONDS = 0.05
"""Enough for a few small requests from start to end."""


class Parsing:
    def __init__(self) -> None:
        self._memory = WaitingBudget(MAX_BYTES_AT_ONCE)
        self._processor = WaitingBudget(1)
        self._rested_at = 0.0

    def turn(self, size: int) -> AbstractContextManager[None]:
        """Wait until a body of this size may be parsed. Keep nothing of it after the block."""
        return _AT_ONCE if size <= SMALL_BYTES else self._in_turn(size)

    @contextmanager
    def _in_turn(self, size: int) -> Iterator[None]:
        with self._memory.holding(size):
            self.wait_for_processor(size)
            yield

    def wait_for_processor(self, size: int) -> None:
        """Parsing holds up every greenlet, so large bodies go one by one, with rests between.

        A turn begins with this. It lasts until the caller next waits, who must then ask again.
        """
        if size <= _LARGE_BYTES:
            return
        ticket = self._processor.wait_for(1)
        try:
            if (rest := self._rested_at - time.monotonic()) > _SHORTEST_REST_SECONDS:
                gevent.sleep(rest)
        finally:
            # The collector would go through the parsed values again and again, and free none.
            gc.disable()
            # The loop gets to this when the caller next waits, and so has done its parsing.
            gevent.get_hub().loop.run_callback(self._end_turn, ticket, time.thread_time())

    def _end_turn(self, ticket: object, began: float) -> None:
        """The rest is as long as the work was, within limits."""
        gc.enable()
        worked = time.thread_time() - began
        self._rested_at = max(self._rested_at + worked, time.monotonic())
        self._rested_at += min(worked, _LONGEST_REST_SECONDS)
        self._processor.release(ticket)

"""Where async steps run when no ASGI server lends its loop."""

import asyncio
import threading
from collections.abc import Awaitable
from concurrent.futures import Future, wait
from contextlib import suppress
from itertools import count
from typing import Any

from foliot_sdk.forks import PerProcess
from foliot_sdk.running.outcomes import log
from foliot_sdk.running.threads import Threads

_HELPER_THREADS = 32


class _Loop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(Threads(_HELPER_THREADS))  # For `asyncio.to_thread`.
        self._missed_turn: Future[None] | None = None
        threading.Thread(target=self._run, name="foliot-async-steps", daemon=True).start()

    def _run(self) -> None:
        while True:  # A step can stop the loop, or exit from a task that it started.
            with suppress(SystemExit, KeyboardInterrupt):
                self._loop.run_forever()

    def start(
        self, pending: Awaitable[Any], cancelled: Future[None], patience: float
    ) -> Future[Any] | None:
        """None if the loop is blocked, in which case it will never touch `pending`."""
        if self._missed_turn and not self._missed_turn.done():
            return None
        result: Future[Any] = Future()
        turn: Future[None] = Future()

        async def finish() -> None:
            is_wanted = result.set_running_or_notify_cancel()
            turn.set_result(None)
            if is_wanted:
                try:
                    result.set_result(await pending)
                except BaseException as error:
                    result.set_exception(error)

        running = asyncio.run_coroutine_threadsafe(finish(), self._loop)
        if not wait([turn], patience).done and result.cancel():
            log.warning("an async step is blocking its event loop, so later ones use another")
            self._missed_turn = turn
            return None
        cancelled.add_done_callback(lambda _: running.cancel())
        return result


class _Loops:
    def __init__(self) -> None:
        self._loops: list[_Loop] = []
        self._lock = threading.Lock()

    def get(self, number: int) -> _Loop:
        with self._lock:
            if number == len(self._loops):
                self._loops.append(_Loop())
            return self._loops[number]


_loops = PerProcess(_Loops)


def start(pending: Awaitable[Any], cancelled: Future[None], patience: float) -> Future[Any]:
    """Always on the same loop, since the clients that steps share are tied to one.

    Only a loop that has not turned for `patience` seconds is passed over, until it turns again.
    """
    tries = (_loops.get().get(number).start(pending, cancelled, patience) for number in count())
    return next(filter(None, tries))

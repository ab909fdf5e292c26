"""A pool of threads that a function which never returns cannot use up."""

import asyncio
import contextvars
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar, cast

from foliot_sdk.forks import PerProcess

T = TypeVar("T")


class _Job(Future[Any]):
    def __init__(self, function: Callable[[], Any], vacate: Callable[["_Job"], None]) -> None:
        super().__init__()
        self.function = function
        self._vacate = vacate

    def cancel(self) -> bool:
        was_waiting = super().cancel()
        self._vacate(self)
        return was_waiting


class Threads(ThreadPoolExecutor):
    """Runs `size` jobs at once, not counting those that were cancelled after they began.

    Its threads do not keep the process from exiting. It uses nothing of its base class, which is
    what asyncio demands of a loop's default executor.
    """

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._size = size
        self._waiting: deque[_Job] = deque()
        self._running: set[_Job] = set()
        self._idle: list[SimpleQueue[_Job]] = []
        self._lock = threading.Lock()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        job = _Job(partial(function, *args, **kwargs), self._vacate)
        with self._lock:
            self._waiting.append(job)
            self._hand_out()
        return job

    def _vacate(self, job: _Job) -> None:
        with self._lock:
            self._running.discard(job)
            self._hand_out()

    def _hand_out(self) -> None:
        while self._waiting and len(self._running) < self._size:
            job = self._waiting.popleft()
            if job.set_running_or_notify_cancel():
                (self._idle.pop() if self._idle else self._start_thread()).put(job)
                self._running.add(job)

    def _start_thread(self) -> SimpleQueue[_Job]:
        inbox: SimpleQueue[_Job] = SimpleQueue()

        def serve() -> None:
            while True:
                self._run(inbox.get(), inbox)

        threading.Thread(target=serve, name="foliot-step", daemon=True).start()
        return inbox

    def _run(self, job: _Job, inbox: SimpleQueue[_Job]) -> None:
        try:
            settle = partial(job.set_result, job.function())
        except BaseException as error:
            settle = partial(job.set_exception, error)
        with self._lock:
            self._idle.append(inbox)
        settle()
        self._vacate(job)


# Not a loop's own executor, whose few threads some long polls would use up.
_shared = PerProcess(lambda: Threads(1000))


async def off_the_loop(work: Callable[[], T]) -> T:
    def guarded() -> T:
        try:
            return work()
        except StopIteration as error:  # An asyncio future cannot carry it, and would stay open.
            raise RuntimeError("the function raised StopIteration") from error

    job = _shared.get().submit(contextvars.copy_context().run, guarded)
    return cast(T, await asyncio.wrap_future(job))

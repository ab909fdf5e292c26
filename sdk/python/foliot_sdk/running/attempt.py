"""Calling a step's function, and giving up on one that outlives its attempt."""

import asyncio
import contextvars
import inspect
import os
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from foliot_sdk.calls.caller import Caller
from foliot_sdk.calls.work import StandIns
from foliot_sdk.client.clients import Client
from foliot_sdk.running import loops
from foliot_sdk.running.outcomes import Failed, Outcome, StepFunction, log, raised, returned
from foliot_sdk.running.threads import Threads
from foliot_sdk.task import Task
from foliot_sdk.tracing import continuing

CLEAN_UP_SECONDS = 2.0
"""How long a step is waited for, once it has been told that its attempt is over."""

_LONGEST_WAIT_FOR_LOOP_SECONDS = 10.0
_GIVEN_UP = Failed("the step was still running when its attempt ended")


class Attempt:
    """The function at work on a task, with about `seconds` left."""

    def __init__(
        self,
        function: StepFunction,
        task: Task,
        seconds: float,
        client: Callable[[], Client | None] = lambda: None,
        stand_ins: StandIns | None = None,
    ) -> None:
        """`client` is asked for only if the function makes a call."""
        self.task = task
        self._function = function
        self._seconds = max(seconds, 1)
        self._abandoned: Future[None] = Future()
        task._caller = self._caller = Caller(task, self._seconds, client, stand_ins or {})

    def abandon(self) -> None:
        """Cancels an async step. Any other can only be told."""
        self.task.abandoned.set()
        self._abandoned.set_result(None)

    def leave_behind(self) -> Outcome:
        log.warning(
            "step '%s' of run %s has outlived its attempt, and is no longer waited for",
            self.task.step,
            self.task.run_id,
        )
        return self._ended(lambda: _GIVEN_UP)

    def run(self, catching: tuple[type[BaseException], ...] = (BaseException,)) -> Outcome:
        """On this thread, until the step ends or is abandoned."""
        try:
            output = self._begin()
            if inspect.isawaitable(output):
                patience = min(self._seconds / 2, _LONGEST_WAIT_FOR_LOOP_SECONDS)
                result = loops.start(self._finish(output), self._abandoned, patience)
                wait([result, self._abandoned], return_when=FIRST_COMPLETED)
                if not wait([result], CLEAN_UP_SECONDS).done:
                    return self.leave_behind()
                output = result.result()
            return self._returned(output)
        except catching as error:
            return self._raised(error)

    def run_here(self) -> Outcome:
        """On this thread, and abandoned when its time is up."""
        timer = threading.Timer(self._seconds, self.abandon)
        timer.daemon = True
        timer.start()
        try:
            return self.run()
        finally:
            timer.cancel()

    def run_on(self, threads: Threads) -> Outcome:
        """On another thread, so that this one comes back whatever the step does."""
        job: Future[Outcome] = threads.submit(contextvars.copy_context().run, self.run)
        if not wait([job], self._seconds).done:
            self.abandon()
            wait([job], CLEAN_UP_SECONDS)
            job.cancel()
        return job.result() if job.done() else self.leave_behind()

    async def run_async(self, threads: Threads) -> Outcome:
        """On the running loop, or on one of `threads` if the function is not async."""
        running = asyncio.create_task(self._awaited(threads))
        try:
            await asyncio.wait([running], timeout=self._seconds)
        finally:  # The server may also cancel the request.
            if running.cancel():
                self.abandon()
        if not running.done():
            await asyncio.wait([running], timeout=CLEAN_UP_SECONDS)
        if not running.done() or running.cancelled():
            return self.leave_behind()
        return running.result()

    async def _awaited(self, threads: Threads) -> Outcome:
        if inspect.iscoroutinefunction(self._function):
            output, error = self._try_to_begin()
        else:
            job = threads.submit(contextvars.copy_context().run, self._try_to_begin)
            output, error = await asyncio.wrap_future(job)
        if error is not None:
            return self._raised(error)
        try:
            is_pending = inspect.isawaitable(output)
            return self._returned(await self._finish(output) if is_pending else output)
        except BaseException as later:
            return self._raised(later)

    async def _finish(self, rest: Awaitable[Any]) -> Any:
        with continuing(self.task.traceparent):
            return await self._caller.finish(rest)

    def _returned(self, output: Any) -> Outcome:
        return self._ended(lambda: returned(output, self.task))

    def _raised(self, error: BaseException) -> Outcome:
        return self._ended(lambda: raised(error, self.task))

    def _ended(self, outcome: Callable[[], Outcome]) -> Outcome:
        """Once the task has been handed back, nothing that the function does counts."""
        journal = self._caller.journal
        return journal.verdict or journal.with_results(outcome())

    def _try_to_begin(self) -> tuple[Any, BaseException | None]:
        """An asyncio future cannot carry every exception: StopIteration would leave it open."""
        try:
            return self._begin(), None
        except BaseException as error:
            return None, error

    def _begin(self) -> Any:
        pid, status = os.getpid(), 1
        try:
            with continuing(self.task.traceparent):
                output = self._caller.begin(self._function)
            status = 0
            return output
        except SystemExit as exiting:
            status = exiting.code if isinstance(exiting.code, int) else int(bool(exiting.code))
            raise
        finally:
            if os.getpid() != pid:  # The step has forked, and only the parent may answer.
                os._exit(status)

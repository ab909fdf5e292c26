"""The calls of an async step.

Branches only ask and wait. One loop decides, each time that they have come to rest, to do the
first of these that it can: give out the next result, in the recorded order; start what is new;
record what has ended; hand the task back. So a replay takes the path that the first send took.
"""

import asyncio
import contextvars
import heapq
import inspect
import time
from collections.abc import Awaitable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

from foliot_sdk.calls.branches import Branches, Result
from foliot_sdk.calls.journal import Journal, Key, Pending, Unwind
from foliot_sdk.calls.recorder import Recorder
from foliot_sdk.calls.work import Work
from foliot_sdk.running.threads import off_the_loop

PATIENCE_SECONDS = 5.0
"""How long a branch that awaits something other than a call may hold up the others."""

_POLL_SECONDS = 1.0
_GLANCE_SECONDS = 0.01
# A result takes two or three turns of the event loop to pass each `gather` or `wait` above it.
_TURNS_TO_REST = 24


@dataclass(eq=False)
class _Waiter:
    call: Pending
    result: Result
    context: contextvars.Context
    work: asyncio.Task[None] | None = None


class Scheduler:
    def __init__(self, journal: Journal, recorder: Recorder, work: Work) -> None:
        self._journal, self._recorder, self._work = journal, recorder, work
        self._loop = asyncio.get_running_loop()
        self._main = asyncio.current_task()
        self._branches = Branches()
        self._owners: dict[str, asyncio.Task[Any] | None] = {}
        self._unawaited: dict[Key, Coroutine[Any, Any, Any]] = {}
        self._waiters: dict[Key, list[_Waiter]] = {}
        self._new: list[_Waiter] = []
        self._ready: list[tuple[int, int, _Waiter]] = []
        """A heap of those whose calls have ended, by the order of ending."""
        self._waits: set[Key] = set()
        self._working: set[asyncio.Task[None]] = set()
        self._numbers = count()
        self._next_place = 0
        self._changed = asyncio.Event()
        self._has_branches = self._is_over = self._has_cancelled = False
        self._deciding: asyncio.Task[None] | None = None

    async def around(self, step: Awaitable[Any]) -> Any:
        self._journal.on_failure = lambda: self._loop.call_soon_threadsafe(self._unwind)
        self._branches.enter()
        try:
            output = await step
            await self._end()
            self._refuse_unawaited()
            return output
        except Exception:
            await self._end()
            raise
        finally:
            self._is_over = True
            self._branches.leave()
            self._cancel_calls()
            for coroutine in self._unawaited.values():
                coroutine.close()
            if self._has_cancelled and self._main:
                self._main.uncancel()

    def add(self, call: Pending) -> Coroutine[Any, Any, Any]:
        """A call has its number from here on, and starts when it is awaited."""
        if self._is_over:
            raise Unwind
        owner = asyncio.current_task()
        if self._owners.setdefault(call.key.name, owner) is not owner:
            self._journal.refuse(
                f"the name '{call.key.name}' is used for calls in two asyncio tasks, so a replay "
                "could mix up their results. Give each branch names of its own, such as "
                f"f'{call.key.name}-{{key}}'."
            )
        self._deciding = self._deciding or self._spawn(self._decide(), contextvars.copy_context())
        coroutine = self._unawaited[call.key] = self._wait_for(call)
        return coroutine

    async def _wait_for(self, call: Pending) -> Any:
        key = call.key
        self._unawaited.pop(key, None)
        if self._journal.verdict or self._is_over:
            raise Unwind
        if asyncio.current_task() is self._main:
            self._branches.leave()
        else:  # It keeps the mark, since it may share its context with a branch that is busy.
            self._has_branches = True
        waiter = _Waiter(call, Result(self._branches), contextvars.copy_context())
        self._waiters.setdefault(key, []).append(waiter)
        if key in self._journal.ended:
            self._make_ready(waiter)
        else:
            self._new.append(waiter)
        self._changed.set()
        try:
            await waiter.result
        finally:
            if not self._is_over:
                self._branches.enter()
            self._waiters[key].remove(waiter)
            if not self._waiters[key]:
                del self._waiters[key]
            self._waits.discard(key)
            if waiter.work:
                waiter.work.cancel()
            self._changed.set()
        return self._work.result(call)

    async def _decide(self) -> None:
        while not self._journal.verdict:
            await self._rest()
            if self._ready:
                if self._ready[0][0] <= self._next_place or await self._is_stuck():
                    self._give_result()
                continue
            self._start_new()
            if self._journal.unsent and self._recorder.works:
                await self._record()
            elif self._working or not self._waiters:
                is_watching = len(self._waiters) > len(self._working) and self._recorder.works
                if not await self._changes(_POLL_SECONDS if is_watching else None):
                    await self._record()  # To learn of a sleep or a wait that has ended.
            elif await self._is_stuck():
                self._journal.hand_back(each[0].call for each in self._waiters.values())
                self._unwind()

    async def _rest(self) -> None:
        while self._changed.is_set():
            self._changed.clear()
            await self._let_branches_run(_TURNS_TO_REST if self._has_branches else 1)

    async def _let_branches_run(self, turns: int) -> None:
        for _ in range(turns):
            if self._branches.are_all_in_calls:
                return
            await asyncio.sleep(0)

    async def _changes(self, seconds: float | None) -> bool:
        if seconds is None:
            return await self._changed.wait()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()
        return self._changed.is_set()

    async def _is_stuck(self) -> bool:
        """Whether the branches will ask for nothing more until one is given a result."""
        await asyncio.sleep(0)  # A task that was just given an empty context has no mark.
        end, idle_looks = time.monotonic() + self._journal.patience(PATIENCE_SECONDS), 0
        while idle_looks < 2 and time.monotonic() < end:  # One look can miss a task that is waking.
            idle_looks = 0 if self._branches.is_any_busy() else idle_looks + 1
            await self._let_branches_run(_TURNS_TO_REST)
            if self._changed.is_set() or (not idle_looks and await self._changes(_GLANCE_SECONDS)):
                return False
        return True

    def _make_ready(self, waiter: _Waiter) -> None:
        place = self._journal.ended[waiter.call.key]
        heapq.heappush(self._ready, (place, next(self._numbers), waiter))

    def _give_result(self) -> None:
        place, _, waiter = heapq.heappop(self._ready)
        self._next_place = max(self._next_place, place + 1)
        if not waiter.result.done():
            waiter.result.give()
            self._changed.set()

    def _start_new(self) -> None:
        new, self._new = self._new, []
        for waiter in new:
            call = waiter.call
            if waiter.result.done():
                continue
            if call.ask.kind != "run":
                self._journal.declare(call)
                if call.ask.kind == "wait":
                    self._waits.add(call.key)
            elif self._journal.begin(call.key):
                waiter.work = self._spawn(self._work.do_async(call), waiter.context)
                self._working.add(waiter.work)

    async def _record(self) -> None:
        batch = self._journal.batch()
        known = (key for key in self._waits if key not in batch and key in self._journal.records)
        entries = [*batch.values(), *(key.entry for key in known)]
        reply = await off_the_loop(lambda: self._recorder.send(entries))
        for key in self._recorder.take(batch, reply):
            for waiter in self._waiters.get(key, ()):
                self._make_ready(waiter)

    def _spawn(
        self, work: Coroutine[Any, Any, None], context: contextvars.Context
    ) -> asyncio.Task[None]:
        context.run(self._branches.leave)  # It is no branch of the step.
        task = self._loop.create_task(work, context=context)
        task.add_done_callback(self._on_done, context=context)
        return task

    def _on_done(self, task: asyncio.Task[None]) -> None:
        self._working.discard(task)
        self._changed.set()
        if not task.cancelled() and (error := task.exception()):
            self._journal.fail(error)

    async def _end(self) -> None:
        """The function has ended. Runs that it left under way are finished, to be recorded."""
        if self._deciding:
            self._deciding.cancel()
            await asyncio.sleep(0)  # A call that was only just given to `create_task` is awaited.
        if self._working and not self._journal.verdict:
            await asyncio.wait(self._working)

    def _refuse_unawaited(self) -> None:
        for key, coroutine in self._unawaited.items():
            if inspect.getcoroutinestate(coroutine) == inspect.CORO_CREATED:
                self._journal.refuse(f"{key} was never awaited. In an async step, await each call.")

    def _unwind(self) -> None:
        if self._main and not (self._is_over or self._has_cancelled):
            self._has_cancelled = self._main.cancel()
            self._cancel_calls()

    def _cancel_calls(self) -> None:
        for task in filter(None, (self._deciding, *self._working)):
            task.cancel()
        for waiters in self._waiters.values():
            for waiter in waiters:
                waiter.result.cancel()

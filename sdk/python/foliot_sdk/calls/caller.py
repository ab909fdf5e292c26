"""Making a task's calls: one after another in a plain step, or side by side in an async one."""

import threading
from collections.abc import Awaitable, Callable
from typing import Any, NoReturn

from foliot_sdk.calls.asks import Ask
from foliot_sdk.calls.journal import Journal, Pending, Record, Unwind
from foliot_sdk.calls.recorder import Recorder
from foliot_sdk.calls.scheduler import Scheduler
from foliot_sdk.calls.work import StandIns, Work
from foliot_sdk.client.clients import Client
from foliot_sdk.task import Task


class Caller:
    def __init__(
        self,
        task: Task[Any],
        seconds: float,
        client: Callable[[], Client | None],
        stand_ins: StandIns,
    ) -> None:
        self.journal = Journal(task, seconds)
        self._recorder = Recorder(self.journal, client, seconds)
        self._work = Work(self.journal, stand_ins)
        self._scheduler: Scheduler | None = None
        self._thread: int | None = None

    @property
    def is_stopped(self) -> bool:
        return self.journal.verdict is not None

    def recorded(self) -> list[Record]:
        return self.journal.recorded()

    def refuse(self, message: str) -> NoReturn:
        self.journal.refuse(message)

    def begin(self, function: Callable[[Task[Any]], Any]) -> Any:
        self._thread = threading.get_ident()
        return function(self.journal.task)

    async def finish(self, rest: Awaitable[Any]) -> Any:
        """Await what an async function has returned."""
        self._thread = threading.get_ident()
        self._scheduler = Scheduler(self.journal, self._recorder, self._work)
        return await self._scheduler.around(rest)

    def make(self, ask: Ask) -> Any:
        call = self.journal.open(ask)
        if threading.get_ident() != self._thread:
            self.refuse(
                f"{call.key} was made from another thread than the step's. For calls side by "
                "side, make the step async and use asyncio.gather."
            )
        return self._scheduler.add(call) if self._scheduler else self._wait_for(call)

    def _wait_for(self, call: Pending) -> Any:
        journal, recorder = self.journal, self._recorder
        if call.key not in journal.ended:
            if call.ask.kind != "run":
                journal.declare(call)
            elif journal.begin(call.key):
                self._work.do(call)
            if journal.unsent and not journal.verdict and recorder.works:
                batch = journal.batch()
                recorder.take(batch, recorder.send(batch.values()))
        if call.key not in journal.ended:
            journal.hand_back([call])
            raise Unwind
        return self._work.result(call)

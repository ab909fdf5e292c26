"""Sending a worker's results: those that are ready at the same time share a request."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass

from foliot_sdk.client.clients import Client
from foliot_sdk.client.tasks import Completion
from foliot_sdk.errors import FoliotError
from foliot_sdk.running.outcomes import Completed
from foliot_sdk.task import Task

MAX_BATCH = 100
# A full batch of these fits in a request's body, and a large upload holds up no other result.
_LARGEST_SHARED_BYTES = 4096
# A request that hangs must not keep the results behind it past their deadlines.
_TURN_SECONDS = 0.5


@dataclass(eq=False)
class _Entry:
    completion: Completion
    is_recorded: bool = False


class Completer:
    """Nothing waits for a batch to fill: one is whatever came during the request before it."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._waiting: list[_Entry] = []
        self._sending: list[_Entry] = []
        self._changed = threading.Condition()

    def complete(self, task: Task, result: Completed) -> None:
        """Returns once it is recorded, and raises as `complete_task` does."""
        completion: Completion = {"task_id": task.id, "attempt_token": task.attempt_token}
        completion.update(json.loads(result.members))
        entry = _Entry(completion)
        if len(result.members) <= _LARGEST_SHARED_BYTES and self._takes_turn(entry):
            try:
                self._send(self._sending)
            finally:
                with self._changed:
                    self._sending = []
                    self._changed.notify_all()
        # Whatever a batch did not record goes alone, and so gets an error that is its own.
        if not entry.is_recorded:
            self._client.complete_task(**completion)

    def _takes_turn(self, entry: _Entry) -> bool:
        """False once another thread has sent the entry, or if the turn is too long in coming."""
        with self._changed:
            self._waiting.append(entry)
            self._changed.wait_for(
                lambda: not self._sending or entry not in self._waiting, _TURN_SECONDS
            )
            if entry not in self._waiting:
                self._changed.wait_for(lambda: entry not in self._sending)
                return False
            self._waiting.remove(entry)
            if self._sending:
                return False
            self._sending = [entry, *self._waiting[: MAX_BATCH - 1]]
            del self._waiting[: MAX_BATCH - 1]
            return True

    def _send(self, batch: list[_Entry]) -> None:
        if len(batch) == 1:
            # The single route shares its commit with the server's other work. A batch cannot.
            self._client.complete_task(**batch[0].completion)
            batch[0].is_recorded = True
            return
        with suppress(FoliotError):
            results = self._client.complete_tasks([entry.completion for entry in batch])
            for entry, result in zip(batch, results, strict=False):
                entry.is_recorded = result["status"] == "ok"

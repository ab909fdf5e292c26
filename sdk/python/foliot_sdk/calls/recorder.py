"""Recording calls while the attempt goes on, which spares the function a replay."""

import copy
from collections.abc import Callable, Iterable
from functools import cached_property

from foliot_sdk.calls.journal import Entry, Journal, Key
from foliot_sdk.client.clients import Client
from foliot_sdk.errors import Conflict, FoliotError
from foliot_sdk.replies import RecordedCalls
from foliot_sdk.running.outcomes import log


class Recorder:
    def __init__(
        self, journal: Journal, client: Callable[[], Client | None], seconds: float
    ) -> None:
        self._journal = journal
        self._find_client = client
        self._seconds = seconds
        self._has_failed = False

    @cached_property
    def _client(self) -> Client | None:
        if client := copy.copy(self._find_client()):
            client.app = self._journal.task.app_id
            # If the route does not answer, there must be time left to hand the calls back.
            client.timeout = min(client.timeout, self._seconds / 4)
        return client

    @property
    def works(self) -> bool:
        return not self._has_failed and self._client is not None

    def send(self, entries: Iterable[Entry]) -> RecordedCalls | None:
        """Blocks. It touches nothing of the journal, so any thread may do it."""
        task = self._journal.task
        assert self._client
        try:
            return self._client.record_calls(task.id, task.attempt_token, list(entries))
        except FoliotError as error:
            log.warning("the calls of task %s go in its answer instead: %s", task.id, error)
            if isinstance(error, Conflict):
                task.abandoned.set()
            return None

    def take(self, sent: Iterable[Key], reply: RecordedCalls | None) -> list[Key]:
        """Returns the calls that have newly ended."""
        if reply is None:
            self._has_failed = True
            return []
        for key in sent:
            del self._journal.unsent[key]
        self._journal.may_proceed = reply["proceed"]
        return self._journal.learn(reply["calls"])

"""What the log, the metrics and an app's health are told of a push."""

import logging

from foliot.common import counters
from foliot.common.clock import SECOND
from foliot.engine.outlet import Push
from foliot.engine.rules.attempts import Completed, Failed, HandedBack, Result
from foliot.store.db.transaction import Transaction
from foliot.store.flow import processes
from foliot.store.runs.records import WHOLE_STEP, Failure

log = logging.getLogger(__name__)

_OUTCOMES = {Completed: "completed", HandedBack: "handed_back"}


def observe(push: Push, result: Result, seconds: float) -> None:
    if isinstance(result, Failed):
        name, status = result.failure.error_class, result.failure.status
        # The handler's own words stay out of the log: they are the tenant's, and may be secret.
        if status is not None:
            log.warning("push failed: %s, with status %d", name, status, extra=about(push))
    else:
        name = result if isinstance(result, str) else _OUTCOMES[type(result)]
        if log.isEnabledFor(logging.DEBUG):
            log.debug("push %s after %.0f ms", name, seconds * SECOND, extra=about(push))
    counters.PUSHES.add(name)
    counters.PUSH_SECONDS.observe(seconds)


def about(push: Push) -> dict[str, object]:
    ref = push.task.ref
    index = None if ref.item == WHOLE_STEP else ref.item
    return {"app": push.owner.app, "run_id": push.run_uuid, "step": ref.name, "index": index}


class LastPushes:
    """Processes share an app's row, so an outcome that repeats is written once a second."""

    def __init__(self) -> None:
        self._noted: dict[str, tuple[int, str | None]] = {}

    def note(self, tx: Transaction, app_id: str, failure: Failure | None) -> None:
        outcome = (tx.now // SECOND, failure.error_class if failure else None)
        # Waiting for the row could deadlock, and whoever has it is writing the same news.
        if self._noted.get(app_id) != outcome and tx.try_lock(f"last push {app_id}"):
            self._noted[app_id] = outcome
            tx.on_rollback(lambda: self._noted.pop(app_id, None))
            processes.note_push(tx, app_id, failure)

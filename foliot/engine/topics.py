"""Who is woken by what."""

from foliot.clock import SECOND
from foliot.store.records import TaskRecord
from foliot.store.transaction import Transaction
from foliot.store.wakeups import POLL_SECONDS

PUSHES = "pushes"
TIMERS = "timers"
QUEUES = "queues"
STOPPING = "stopping"
"""Never announced to other processes: it ends this one's long polls."""


def pulls(app_id: str) -> str:
    return f"pulls:{app_id}"


def run_ended(uuid: str) -> str:
    return f"ended:{uuid}"


def announce_task(tx: Transaction, app_id: str, task: TaskRecord) -> None:
    # Whatever is further off will be seen in time by a poll, which then waits for it exactly.
    if task.paused or task.due_at is None or task.due_at > tx.now + 2 * POLL_SECONDS * SECOND:
        return
    if task.queue == "push":
        tx.announce(PUSHES)
    elif task.queue == "pull":
        tx.announce(pulls(app_id))
    elif task.queue != "pushing":
        tx.announce(TIMERS)

"""Who is woken by what."""

from foliot.common.clock import SECOND
from foliot.store.db.transaction import Transaction
from foliot.store.db.wakeups import POLL_SECONDS
from foliot.store.runs.records import TaskRecord

PUSHES = "pushes"
PULLS = "pulls"
TIMERS = "timers"
CHECKS = "checks"
PAUSES = "pauses"
PURGES = "purges"
QUEUES = "queues"
STOPPING = "stopping"
"""Never announced to other processes: it ends this one's long polls."""


def run_ended(uuid: str) -> str:
    return f"ended:{uuid}"


def announce_task(tx: Transaction, task: TaskRecord) -> None:
    # Whatever is further off will be seen in time by a poll, which then waits for it exactly.
    if task.paused or task.due_at is None or task.due_at > tx.now + 2 * POLL_SECONDS * SECOND:
        return
    if task.queue != "pushing":
        tx.announce({"push": PUSHES, "pull": PULLS, "check": CHECKS}.get(task.queue, TIMERS))

"""The names under which a commit announces new work, to wake the duty that does it."""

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
BULK_JOBS = "bulk_jobs"
CONCURRENCY = "queues"
STOPPING = "stopping"
"""Never announced to other processes: it ends this one's long polls."""


def run_ended(uuid: str) -> str:
    return f"ended:{uuid}"


def announce_task(tx: Transaction, task: TaskRecord) -> None:
    # Duties poll anyway, so they find a task that is further off before it is due.
    if task.paused or task.due_at is None or task.due_at > tx.now + 2 * POLL_SECONDS * SECOND:
        return
    if task.phase != "pushing":
        tx.announce({"push": PUSHES, "pull": PULLS, "check": CHECKS}.get(task.phase, TIMERS))

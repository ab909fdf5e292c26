"""Single rows of the task table, read or changed apart from their step."""

from foliot.store.db.text import escape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.runs.records import STUCK_AFTER_FAILURES, HeldPush, TaskRef

_HELD = Statement("SELECT run_id, item, name, holder, token FROM task WHERE holder IS NOT NULL")
# Only items are indexed by id. A run has few open steps, and they are spared the writes.
_BY_ID = Statement("""
    SELECT run_id, item, name FROM task WHERE run_id = :run_id AND item = -1 AND task_id = :task_id
    UNION ALL
    SELECT run_id, item, name FROM task WHERE task_id = :task_id AND item >= 0
""")
_NOTE_FAULT = Statement(f"""
    UPDATE task SET due_at = :due_at, faults = faults + 1, failures = {STUCK_AFTER_FAILURES}
    WHERE run_id = :run_id AND item = :item AND name = :name
""")
_LOCK = Statement(
    "SELECT 1 FROM task WHERE run_id = :run_id AND item = :item AND name = :name FOR UPDATE"
)


def pushes_in_flight(tx: Transaction) -> list[HeldPush]:
    return [HeldPush(TaskRef(*row[:3]), row[3], row[4]) for row in tx.run(_HELD)]


def find(tx: Transaction, run_id: int, task_id: str) -> TaskRef | None:
    row = tx.one(_BY_ID, task_id=escape(task_id), run_id=run_id)
    return TaskRef(*row) if row and row[0] == run_id else None


def note_fault(tx: Transaction, task: TaskRef, due_at: int) -> None:
    """Put the task off, and show its run as stuck. It writes as little as it can."""
    tx.run(_NOTE_FAULT, run_id=task.run_id, item=task.item, name=task.name, due_at=due_at)


def lock(tx: Transaction, task: TaskRef) -> None:
    """Wait for a child that is waking this task, and keep others from it until the commit."""
    tx.run(_LOCK, run_id=task.run_id, item=task.item, name=task.name)

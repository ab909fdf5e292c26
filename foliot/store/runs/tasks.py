"""Single rows of the task table, read or changed apart from their step."""

from foliot.store.db.text import escape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.flow.due_work import MOST_CROWDED, line_text
from foliot.store.runs.records import STUCK_AFTER_FAILURES, HeldPush, RunRecord, TaskRef

WHOLE_RUN = ""
"""In place of a step's name: the row is a reminder to cancel the run."""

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
_REMIND = Statement(f"""
    INSERT INTO task (run_id, item, name, task_id, app_id, workflow, phase, line, limit_id, due_at,
                      paused, failures, faults)
    VALUES (:run_id, -1, '{WHOLE_RUN}', '', :app_id, :workflow, 'cancel', :line, :app_id, :now,
            FALSE, 0, 0)
    ON CONFLICT DO NOTHING
""")
_FORGET = Statement(
    f"DELETE FROM task WHERE run_id = :run_id AND item = -1 AND name = '{WHOLE_RUN}' RETURNING 1"
)


def pushes_in_flight(tx: Transaction) -> list[HeldPush]:
    return [HeldPush(TaskRef(*row[:3]), row[3], row[4]) for row in tx.run(_HELD)]


def find(tx: Transaction, run_id: int, task_id: str) -> TaskRef | None:
    row = tx.one(_BY_ID, task_id=escape(task_id), run_id=run_id)
    return TaskRef(*row) if row and row[0] == run_id else None


def note_fault(tx: Transaction, task: TaskRef, due_at: int) -> None:
    """Put the task off, and show its run as stuck. It writes as little as it can."""
    tx.run(_NOTE_FAULT, run_id=task.run_id, item=task.item, name=task.name, due_at=due_at)


def remind_to_cancel(tx: Transaction, run_id: int, parent: RunRecord, workflow: str) -> None:
    line = line_text(parent.app_id, parent.workflow, crowd=MOST_CROWDED)
    tx.run(_REMIND, run_id=run_id, app_id=parent.app_id, workflow=workflow, line=line, now=tx.now)


def take_reminder(tx: Transaction, run_id: int) -> bool:
    """False if another process has taken it."""
    return bool(tx.run(_FORGET, run_id=run_id))

"""Timers that concern a whole run. Each is a task row, under a name that no step can have."""

from foliot.store.db.transaction import Statement, Transaction
from foliot.store.runs.records import WHOLE_STEP

CANCEL = "#cancel"
"""Its parent no longer waits for it."""
CANCEL_WITHOUT_UNDO = "#cancel without undo"
DEADLINE = "#deadline"
CHILDREN = "#children"
"""Its undoing waits for its children to end."""

_SET = Statement("""
    INSERT INTO task (run_id, item, name, task_id, app_id, workflow, phase, line, limit_id, due_at,
                      paused, failures, faults)
    VALUES (:run_id, :item, :name, :task_id, :app_id, :workflow, :phase, :line, :limit_id, :due_at,
            :paused, :failures, :faults)
    ON CONFLICT (run_id, item, name) DO UPDATE SET due_at = excluded.due_at
""")
_DROP = Statement("DELETE FROM task WHERE run_id = :run_id AND item = -1 AND name = :name")
_TAKE = Statement(f"{_DROP.sql} AND due_at <= :now RETURNING 1")


def is_reminder(name: str) -> bool:
    return name.startswith("#")


def put(
    tx: Transaction, run_id: int, name: str, due_at: int, *, app_id: str, workflow: str, line: str
) -> None:
    row = run_id, WHOLE_STEP, name, "", app_id, workflow, "reminder", line, app_id, due_at
    tx.put(_SET, (*row, False, 0, 0))


def drop(tx: Transaction, run_id: int, name: str) -> None:
    tx.run(_DROP, run_id=run_id, name=name)


def take(tx: Transaction, run_id: int, name: str) -> bool:
    """False if it is not due, or another process has taken it."""
    return bool(tx.run(_TAKE, run_id=run_id, name=name, now=tx.now))

"""A count of the changes to each run, and indexes of timers that are cheaper to keep."""

from typing import Any

from peewee import Database

IS_TIMER = (
    "phase <> 'pushing' AND phase <> 'push' AND phase <> 'pull' AND phase <> 'check' "
    "AND due_at IS NOT NULL"
)
SCHEMA = f"""
ALTER TABLE run ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
DROP INDEX task_timer;
DROP INDEX task_timer_line;
CREATE INDEX task_timer ON task (due_at) WHERE {IS_TIMER};
CREATE INDEX task_timer_line ON task (line, due_at) WHERE {IS_TIMER}
"""


def up(migrator: Any, db: Database) -> None:
    for statement in SCHEMA.split(";"):
        db.execute_sql(statement)

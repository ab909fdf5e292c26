"""Indexes for finding what went wrong."""

from typing import Any

from peewee import Database

SCHEMA = """
CREATE INDEX run_unsuccessful
    ON run (status, app_id, created_at, id, workflow, error_step, error_class, uuid)
    WHERE status IN ('failed', 'cancelled');
CREATE INDEX step_by_error ON step (error_class, name, run_id) WHERE error_class IS NOT NULL
"""


def up(migrator: Any, db: Database) -> None:
    for statement in SCHEMA.split(";"):
        db.execute_sql(statement)

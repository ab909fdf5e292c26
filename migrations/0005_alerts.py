"""Alerts."""

from typing import Any

from peewee import Database, SqliteDatabase

SCHEMA = """
CREATE TABLE alert (
    id TEXT NOT NULL PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('failed_runs', 'stuck_runs', 'refused_deliveries')),
    app_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    step TEXT,
    cause TEXT,
    untold {bigint} NOT NULL,
    found_at {bigint} NOT NULL,
    quiet_until {bigint} NOT NULL,
    example_id TEXT NOT NULL,
    example_message TEXT
);

CREATE TABLE alert_mark (
    name TEXT NOT NULL PRIMARY KEY,
    at {bigint} NOT NULL
);

CREATE INDEX task_failing ON task (app_id, workflow, name) WHERE failures >= 3
"""


def up(migrator: Any, db: Database) -> None:
    bigint = "INTEGER" if isinstance(db, SqliteDatabase) else "BIGINT"
    for statement in SCHEMA.format(bigint=bigint).split(";"):
        db.execute_sql(statement)

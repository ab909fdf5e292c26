"""Batches of bulk jobs, who was shown an app's key, and who resumed a step."""

from typing import Any

from peewee import Database, SqliteDatabase

SCHEMA = """
ALTER TABLE bulk_job ADD COLUMN batch TEXT;
CREATE INDEX bulk_job_by_batch ON bulk_job (batch, id) WHERE batch IS NOT NULL;

ALTER TABLE app ADD COLUMN api_key_by TEXT;
UPDATE app SET api_key_by = (
    SELECT actor FROM audit_entry WHERE app_id = app.id AND action = 'api_key.rotate'
    ORDER BY id DESC LIMIT 1
);

CREATE TABLE resumption (
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    step TEXT NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT,
    at {bigint} NOT NULL,
    PRIMARY KEY (app_id, workflow, step)
)
"""


def up(migrator: Any, db: Database) -> None:
    bigint = "INTEGER" if isinstance(db, SqliteDatabase) else "BIGINT"
    for statement in SCHEMA.format(bigint=bigint).split(";"):
        db.execute_sql(statement)

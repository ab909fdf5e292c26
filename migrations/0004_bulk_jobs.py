"""Bulk jobs."""

from typing import Any

from peewee import Database, SqliteDatabase

SCHEMA = """
CREATE TABLE bulk_job (
    id {serial},
    uuid TEXT NOT NULL,
    app_id TEXT NOT NULL REFERENCES app (id),
    action TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('running', 'completed', 'failed', 'cancelled')),
    dry_run BOOLEAN NOT NULL,
    per_second {real},
    due_at {real} NOT NULL,
    total INTEGER NOT NULL,
    done INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT,
    created_at {bigint} NOT NULL,
    ended_at {bigint},
    stopped_by TEXT,
    stop_reason TEXT
);
CREATE UNIQUE INDEX bulk_job_uuid ON bulk_job (uuid);
CREATE INDEX bulk_job_by_app ON bulk_job (app_id, id);
CREATE INDEX bulk_job_running ON bulk_job (app_id, due_at) WHERE status = 'running';
CREATE INDEX bulk_job_by_end ON bulk_job (ended_at) WHERE ended_at IS NOT NULL;

CREATE TABLE bulk_request (
    job_id {bigint} NOT NULL PRIMARY KEY REFERENCES bulk_job (id) ON DELETE CASCADE,
    caller TEXT NOT NULL,
    arguments TEXT NOT NULL,
    as_sent TEXT NOT NULL
);

CREATE TABLE bulk_chunk (
    job_id {bigint} NOT NULL REFERENCES bulk_job (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    run_uuids TEXT NOT NULL,
    PRIMARY KEY (job_id, number)
);

CREATE TABLE bulk_result (
    job_id {bigint} NOT NULL REFERENCES bulk_job (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    run_uuid TEXT NOT NULL,
    at {bigint} NOT NULL,
    will_run TEXT NOT NULL,
    error_code TEXT,
    error_message TEXT,
    PRIMARY KEY (job_id, number)
){clustered}
"""

SQLITE = {
    "serial": "INTEGER NOT NULL PRIMARY KEY",
    "bigint": "INTEGER",
    "real": "REAL",
    "clustered": " WITHOUT ROWID",
}
POSTGRES = {
    "serial": "BIGSERIAL PRIMARY KEY",
    "bigint": "BIGINT",
    "real": "DOUBLE PRECISION",
    "clustered": "",
}


def up(migrator: Any, db: Database) -> None:
    words = SQLITE if isinstance(db, SqliteDatabase) else POSTGRES
    for statement in SCHEMA.format(**words).split(";"):
        db.execute_sql(statement)

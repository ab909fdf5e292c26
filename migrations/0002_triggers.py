"""Addresses under /hooks, trigger secrets and the delivery log."""

from typing import Any

from peewee import Database, SqliteDatabase

SCHEMA = """
CREATE TABLE hook (
    address_digest TEXT NOT NULL PRIMARY KEY,
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    version_id {bigint} NOT NULL REFERENCES workflow_version (id)
);
CREATE UNIQUE INDEX hook_by_workflow ON hook (app_id, workflow);

CREATE TABLE hook_secret (
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (app_id, workflow, name)
);

CREATE TABLE trigger_secret (
    app_id TEXT NOT NULL REFERENCES app (id),
    name TEXT NOT NULL,
    sealed TEXT NOT NULL,
    previous_sealed TEXT,
    rollover_ends_at {bigint},
    updated_at {bigint} NOT NULL,
    updated_by TEXT NOT NULL,
    PRIMARY KEY (app_id, name)
);

CREATE TABLE delivery_entry (
    id TEXT NOT NULL PRIMARY KEY,
    app_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    at {bigint} NOT NULL,
    outcome TEXT NOT NULL CHECK (outcome IN (
        'accepted', 'ignored', 'deduplicated', 'rejected', 'forbidden'
    )),
    reason TEXT,
    run_uuid TEXT,
    replay_of TEXT,
    actor TEXT,
    version INTEGER,
    address TEXT,
    headers TEXT,
    body {bytes}
);
CREATE INDEX delivery_entry_by_app ON delivery_entry (app_id, workflow, outcome, id);
CREATE INDEX delivery_entry_by_run ON delivery_entry (run_uuid, id) WHERE run_uuid IS NOT NULL;
CREATE INDEX delivery_entry_unverified ON delivery_entry (app_id, workflow, id)
    WHERE address IS NULL
"""

SQLITE = {"bigint": "INTEGER", "bytes": "BLOB"}
POSTGRES = {"bigint": "BIGINT", "bytes": "BYTEA"}


def up(migrator: Any, db: Database) -> None:
    words = SQLITE if isinstance(db, SqliteDatabase) else POSTGRES
    for statement in SCHEMA.format(**words).split(";"):
        db.execute_sql(statement)

"""Further keys of an app, each for one job."""

from typing import Any

from peewee import Database, SqliteDatabase

SCHEMA = """
CREATE TABLE scoped_key (
    id TEXT NOT NULL PRIMARY KEY,
    app_id TEXT NOT NULL REFERENCES app (id),
    name TEXT NOT NULL,
    scope TEXT NOT NULL,
    key_hash TEXT NOT NULL,
    created_by TEXT NOT NULL,
    created_at {bigint} NOT NULL,
    expires_at {bigint},
    last_used_at {bigint},
    deleted_at {bigint}
);
CREATE UNIQUE INDEX scoped_key_key_hash ON scoped_key (key_hash);
CREATE INDEX scoped_key_by_app ON scoped_key (app_id, created_at) WHERE deleted_at IS NULL
"""


def up(migrator: Any, db: Database) -> None:
    bigint = "INTEGER" if isinstance(db, SqliteDatabase) else "BIGINT"
    for statement in SCHEMA.format(bigint=bigint).split(";"):
        db.execute_sql(statement)

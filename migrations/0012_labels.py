"""The labels of runs."""

from typing import Any

from peewee import Database, SqliteDatabase

SCHEMA = """
CREATE TABLE run_label (
    run_id {bigint} NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,
    app_id TEXT NOT NULL,
    created_at {bigint} NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (run_id, name)
){clustered};
CREATE INDEX run_label_by_value ON run_label (digest, app_id, created_at, run_id)
"""

SQLITE = {"bigint": "INTEGER", "clustered": " WITHOUT ROWID"}
POSTGRES = {"bigint": "BIGINT", "clustered": ""}


def up(migrator: Any, db: Database) -> None:
    words = SQLITE if isinstance(db, SqliteDatabase) else POSTGRES
    for statement in SCHEMA.format(**words).split(";"):
        db.execute_sql(statement)

"""Limits by key, whose values take turns, and what it takes to list them and to tidy them away."""

from typing import Any

from peewee import Database, SqliteDatabase

SCHEMA = """
ALTER TABLE step_limit ADD COLUMN group_id TEXT NOT NULL DEFAULT '';
ALTER TABLE step_limit ADD COLUMN key_paths TEXT NOT NULL DEFAULT '';
ALTER TABLE step_limit ADD COLUMN idle_at {bigint} NOT NULL DEFAULT 0;
UPDATE step_limit SET group_id = limit_id, idle_at = CAST(opens_at AS BIGINT) + 1;
CREATE INDEX step_limit_idle_at ON step_limit (idle_at);
CREATE INDEX step_limit_in_group ON step_limit (group_id, limit_id);
CREATE INDEX permit_by_expiry ON permit (expires_at);

CREATE TABLE key_turn (
    id {serial},
    line TEXT NOT NULL,
    group_id TEXT NOT NULL,
    limit_id TEXT NOT NULL,
    due_at {bigint} NOT NULL
);
CREATE INDEX key_turn_in_line ON key_turn (line, due_at, id);
CREATE INDEX key_turn_of_key ON key_turn (group_id, limit_id);
CREATE INDEX task_keyed ON task (limit_id, line, due_at)
    WHERE phase IN ('push', 'pull') AND NOT paused AND substr(limit_id, 1, 1) = '*';

ALTER TABLE place ADD COLUMN key TEXT;
UPDATE place SET line = line || '  0 ' WHERE line <> '' AND replace(line, '  0 ', '') = line;
CREATE INDEX place_of_workflow ON place (line, queue) WHERE state <> 'leaving'
"""

SQLITE = {"bigint": "INTEGER", "serial": "INTEGER NOT NULL PRIMARY KEY"}
POSTGRES = {"bigint": "BIGINT", "serial": "BIGSERIAL PRIMARY KEY"}


def up(migrator: Any, db: Database) -> None:
    words = SQLITE if isinstance(db, SqliteDatabase) else POSTGRES
    for statement in SCHEMA.format(**words).split(";"):
        db.execute_sql(statement)

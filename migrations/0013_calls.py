"""The calls of durable functions, links, and what undoing and deadlines keep with a run."""

from typing import Any

from peewee import Database, SqliteDatabase

SCHEMA = """
CREATE TABLE step_call (
    run_id {bigint} NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    item INTEGER NOT NULL,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    call_id TEXT NOT NULL,
    call_name TEXT NOT NULL,
    n INTEGER NOT NULL,
    kind TEXT NOT NULL,
    number INTEGER NOT NULL,
    status TEXT NOT NULL,
    ended_number INTEGER,
    attempts INTEGER NOT NULL,
    token TEXT,
    due_at {bigint},
    wait_id TEXT,
    workflow TEXT,
    child TEXT,
    data_bytes INTEGER NOT NULL,
    started_at {bigint},
    ended_at {bigint},
    signals TEXT,
    skip_reason TEXT,
    error_class TEXT,
    error_message TEXT,
    data TEXT,
    PRIMARY KEY (run_id, item, name, key)
);
CREATE INDEX step_call_open ON step_call (run_id, name, item) WHERE status IN ('waiting', 'due');
CREATE INDEX step_call_ended ON step_call (run_id, item, name, ended_number)
    WHERE ended_number IS NOT NULL;

CREATE TABLE kept_state (
    run_id {bigint} NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (run_id, number)
);

CREATE TABLE link (
    token TEXT NOT NULL PRIMARY KEY,
    run_id {bigint} NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    item INTEGER NOT NULL,
    call_number INTEGER NOT NULL,
    address TEXT NOT NULL,
    signal TEXT NOT NULL,
    state TEXT NOT NULL
);
CREATE INDEX link_of_step ON link (run_id, name, item);

ALTER TABLE signal ADD COLUMN address TEXT;
ALTER TABLE task ADD COLUMN state_version INTEGER;
UPDATE task SET state_version = (SELECT state_version FROM run WHERE id = task.run_id)
WHERE phase IN ('pushing', 'claimed');
CREATE INDEX task_by_state ON task (run_id, state_version)
    WHERE item >= 0 AND state_version IS NOT NULL;

ALTER TABLE step ADD COLUMN call_counts TEXT;
ALTER TABLE step ADD COLUMN error_call TEXT;
ALTER TABLE step ADD COLUMN marks INTEGER NOT NULL DEFAULT 0;
UPDATE step SET marks = 1
WHERE CASE WHEN child IS NULL THEN attempts > 0 ELSE status = 'completed' END;
ALTER TABLE run ADD COLUMN undoing TEXT;
ALTER TABLE run ADD COLUMN reopened_at {bigint}
"""


def up(migrator: Any, db: Database) -> None:
    bigint = "INTEGER" if isinstance(db, SqliteDatabase) else "BIGINT"
    for statement in SCHEMA.format(bigint=bigint).split(";"):
        db.execute_sql(statement)

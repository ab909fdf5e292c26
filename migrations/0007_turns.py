"""Lines in which work takes turns, the sizes of stored values, and pauses that apply in parts."""

from typing import Any

from peewee import Database, SqliteDatabase

# SQLite cannot drop a check from a table, so the hot table is made anew.
SCHEMA = """
CREATE TABLE old_task AS SELECT * FROM task;
DROP TABLE task;
CREATE TABLE task (
    run_id {bigint} NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    item INTEGER NOT NULL,
    name TEXT NOT NULL,
    task_id TEXT NOT NULL,
    app_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    queue TEXT NOT NULL,
    line TEXT NOT NULL,
    lane TEXT NOT NULL,
    due_at {bigint},
    paused BOOLEAN NOT NULL,
    failures INTEGER NOT NULL,
    faults INTEGER NOT NULL,
    holder TEXT,
    token TEXT,
    deadline {bigint},
    signals TEXT,
    PRIMARY KEY (run_id, item, name)
){clustered};
INSERT INTO task
SELECT run_id, item, name, task_id, app_id, workflow, queue,
       app_id || ' ' || workflow || ' ' || CASE WHEN queue = 'pull' THEN name ELSE '' END || ' 0 '
           || CASE WHEN queue IN ('push', 'pull') AND lane <> app_id THEN lane ELSE '' END,
       lane, due_at, paused, failures, 0, holder, token, deadline, signals
FROM old_task;
DROP TABLE old_task;
CREATE INDEX task_by_id ON task (task_id) WHERE item >= 0;
CREATE INDEX task_push ON task (line, due_at) WHERE queue = 'push' AND NOT paused;
CREATE INDEX task_pull ON task (app_id, line, due_at) WHERE queue = 'pull' AND NOT paused;
CREATE INDEX task_check ON task (line, due_at) WHERE queue = 'check';
CREATE INDEX task_paused ON task (app_id, workflow, name) WHERE paused;
CREATE INDEX task_held ON task (holder) WHERE holder IS NOT NULL;
CREATE INDEX task_timer ON task (due_at)
    WHERE queue NOT IN ('push', 'pull', 'pushing', 'check') AND due_at IS NOT NULL;
CREATE INDEX task_timer_line ON task (line, due_at)
    WHERE queue NOT IN ('push', 'pull', 'pushing', 'check') AND due_at IS NOT NULL;
CREATE INDEX task_failing ON task (app_id, workflow, name) WHERE failures >= 3;

ALTER TABLE step ADD COLUMN output_bytes INTEGER NOT NULL DEFAULT 0;
UPDATE step SET output_bytes = (
    SELECT {bytes_of}output{end} FROM step_output
    WHERE run_id = step.run_id AND item = step.item AND name = step.name
) WHERE has_output;
ALTER TABLE step DROP COLUMN has_output;

ALTER TABLE run ADD COLUMN state_bytes INTEGER NOT NULL DEFAULT 2;
UPDATE run SET state_bytes = (SELECT {bytes_of}state{end} FROM run_payload WHERE run_id = run.id)
WHERE state_version > 0;
UPDATE run_payload SET params_length = {bytes_of}params{end}
WHERE params_length <> {bytes_of}params{end};

ALTER TABLE place DROP COLUMN capacity;
ALTER TABLE place ADD COLUMN line TEXT NOT NULL DEFAULT '';
UPDATE place SET line = coalesce(
    (SELECT app_id || ' ' || workflow FROM run WHERE id = place.run_id), ''
);
CREATE INDEX place_due_in_line ON place (line, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX place_due_in_queue ON place (queue, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX schedule_of_app ON schedule (app_id, next_at);

ALTER TABLE pause ADD COLUMN state TEXT NOT NULL DEFAULT 'paused';
CREATE INDEX pause_under_way ON pause (app_id) WHERE state <> 'paused';

CREATE INDEX delivery_entry_by_source ON delivery_entry (replay_of) WHERE replay_of IS NOT NULL;
CREATE TABLE erasure_lead (
    run_uuid TEXT NOT NULL,
    lead_id TEXT NOT NULL,
    app_id TEXT NOT NULL,
    PRIMARY KEY (run_uuid, lead_id)
)
"""

SQLITE = {
    "bigint": "INTEGER",
    "clustered": " WITHOUT ROWID",
    "bytes_of": "length(CAST(",
    "end": " AS BLOB))",
}
POSTGRES = {"bigint": "BIGINT", "clustered": "", "bytes_of": "octet_length(", "end": ")"}


def up(migrator: Any, db: Database) -> None:
    words = SQLITE if isinstance(db, SqliteDatabase) else POSTGRES
    for statement in SCHEMA.format(**words).split(";"):
        db.execute_sql(statement)

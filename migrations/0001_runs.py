"""Apps, workflows and runs."""

from typing import Any

from peewee import Database, SqliteDatabase

SCHEMA = """
CREATE TABLE workspace (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    created_at {bigint} NOT NULL
);

CREATE TABLE app (
    id TEXT NOT NULL PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspace (id),
    name TEXT NOT NULL,
    name_digest TEXT NOT NULL,
    description TEXT,
    handler_url TEXT,
    api_key_hash TEXT NOT NULL,
    signing_secret TEXT NOT NULL,
    previous_signing_secret TEXT,
    rollover_ends_at {bigint},
    created_at {bigint} NOT NULL
);
CREATE UNIQUE INDEX app_api_key_hash ON app (api_key_hash);
CREATE UNIQUE INDEX app_name ON app (workspace_id, name_digest);

CREATE TABLE audit_entry (
    id {serial},
    app_id TEXT NOT NULL REFERENCES app (id),
    action TEXT NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT,
    subject TEXT,
    at {bigint} NOT NULL
);
CREATE INDEX audit_entry_by_app ON audit_entry (app_id, id);

CREATE TABLE key_check (
    id {bigint} NOT NULL PRIMARY KEY,
    sealed TEXT NOT NULL
);

CREATE TABLE workflow_version (
    id {serial},
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    number INTEGER NOT NULL,
    digest TEXT NOT NULL,
    created_at {bigint} NOT NULL,
    created_by TEXT NOT NULL,
    document TEXT NOT NULL,
    source TEXT NOT NULL
);
CREATE UNIQUE INDEX workflow_version_number ON workflow_version (app_id, workflow, number);

CREATE TABLE workflow_head (
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    version_id {bigint} NOT NULL REFERENCES workflow_version (id),
    deleted BOOLEAN NOT NULL,
    PRIMARY KEY (app_id, workflow)
);

CREATE TABLE pause (
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    step TEXT NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT,
    at {bigint} NOT NULL,
    PRIMARY KEY (app_id, workflow, step)
);

CREATE TABLE run (
    id {serial},
    uuid TEXT NOT NULL,
    app_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    version_id {bigint} NOT NULL,
    status TEXT NOT NULL CHECK (status IN (
        'running', 'completed', 'failed', 'cancelled'
    )),
    key_digest TEXT,
    idempotency_digest TEXT,
    created_at {bigint} NOT NULL,
    ended_at {bigint},
    open_steps INTEGER NOT NULL,
    last_event INTEGER NOT NULL,
    state_version INTEGER NOT NULL,
    place TEXT CHECK (place IN (
        'waiting', 'holding'
    )),
    root_id {bigint} REFERENCES run (id) ON DELETE CASCADE,
    parent_uuid TEXT,
    parent_step TEXT,
    parent_item INTEGER,
    depth INTEGER,
    ordinal INTEGER,
    error_class TEXT,
    error_step TEXT,
    error_message TEXT
);
CREATE UNIQUE INDEX run_uuid ON run (uuid);
CREATE UNIQUE INDEX run_idempotency ON run (app_id, workflow, idempotency_digest)
    WHERE idempotency_digest IS NOT NULL;
CREATE INDEX run_by_key ON run (key_digest, created_at, id) WHERE key_digest IS NOT NULL;
CREATE INDEX run_by_time ON run (created_at, id);
CREATE INDEX run_by_app ON run (app_id, created_at, id);
CREATE INDEX run_by_workflow ON run (app_id, workflow, created_at, id);
CREATE INDEX run_unfinished ON run (status, app_id, created_at, id) WHERE status <> 'completed';
CREATE INDEX run_by_root ON run (root_id, ordinal) WHERE root_id IS NOT NULL;
CREATE INDEX root_by_end ON run (status, ended_at) WHERE ended_at IS NOT NULL AND root_id IS NULL;
CREATE INDEX child_by_end ON run (status, ended_at)
    WHERE ended_at IS NOT NULL AND root_id IS NOT NULL;

CREATE TABLE run_payload (
    run_id {bigint} NOT NULL PRIMARY KEY REFERENCES run (id) ON DELETE CASCADE,
    key TEXT,
    idempotency_key TEXT,
    params_length INTEGER NOT NULL,
    state TEXT NOT NULL,
    params TEXT NOT NULL
);

CREATE TABLE step (
    run_id {bigint} NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    item INTEGER NOT NULL,
    name TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN (
        'pending', 'waiting', 'running', 'completed', 'failed', 'skipped', 'cancelled'
    )),
    open_dependencies INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    task_id TEXT,
    answer TEXT,
    skip_cause TEXT,
    skip_reason TEXT,
    has_output BOOLEAN NOT NULL,
    started_at {bigint},
    ended_at {bigint},
    error_class TEXT,
    error_message TEXT,
    error_status INTEGER,
    error_body TEXT,
    child TEXT,
    fan TEXT,
    PRIMARY KEY (run_id, item, name)
){clustered};

CREATE TABLE step_output (
    run_id {bigint} NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    item INTEGER NOT NULL,
    name TEXT NOT NULL,
    output TEXT NOT NULL,
    PRIMARY KEY (run_id, item, name)
);

CREATE TABLE step_input (
    run_id {bigint} NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    item INTEGER NOT NULL,
    name TEXT NOT NULL,
    input TEXT NOT NULL,
    PRIMARY KEY (run_id, item, name)
);

CREATE TABLE task (
    run_id {bigint} NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    item INTEGER NOT NULL,
    name TEXT NOT NULL,
    task_id TEXT NOT NULL,
    app_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    queue TEXT NOT NULL CHECK (queue IN (
        'push', 'pull', 'pushing', 'claimed', 'sleep', 'signal', 'relay', 'child'
    )),
    lane TEXT NOT NULL,
    due_at {bigint},
    paused BOOLEAN NOT NULL,
    failures INTEGER NOT NULL,
    holder TEXT,
    token TEXT,
    deadline {bigint},
    signals TEXT,
    PRIMARY KEY (run_id, item, name)
){clustered};
CREATE INDEX task_by_id ON task (task_id) WHERE item >= 0;
CREATE INDEX task_push ON task (lane, due_at) WHERE queue = 'push' AND NOT paused;
CREATE INDEX task_pull ON task (app_id, workflow, name, due_at)
    WHERE queue = 'pull' AND NOT paused;
CREATE INDEX task_paused ON task (app_id, workflow, name) WHERE paused;
CREATE INDEX task_held ON task (holder) WHERE holder IS NOT NULL;
CREATE INDEX task_timer ON task (due_at)
    WHERE queue IN ('claimed', 'sleep', 'signal', 'relay', 'child');

CREATE TABLE event (
    run_id {bigint} NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    at {bigint} NOT NULL,
    type TEXT NOT NULL,
    step TEXT,
    actor TEXT,
    detail TEXT,
    PRIMARY KEY (run_id, number)
){clustered};

CREATE TABLE signal (
    run_id {bigint} NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    name TEXT NOT NULL,
    idempotency_digest TEXT,
    taken BOOLEAN NOT NULL,
    payload TEXT NOT NULL,
    PRIMARY KEY (run_id, number)
);

CREATE TABLE process (
    id TEXT NOT NULL PRIMARY KEY,
    seen_at {bigint} NOT NULL
);

CREATE TABLE last_push (
    app_id TEXT NOT NULL PRIMARY KEY,
    at {bigint} NOT NULL,
    error_class TEXT,
    status INTEGER
);

CREATE TABLE dedup_window (
    digest TEXT NOT NULL PRIMARY KEY,
    ends_at {bigint} NOT NULL
){clustered};
CREATE INDEX dedup_window_ends_at ON dedup_window (ends_at);

CREATE TABLE gate (
    lane TEXT NOT NULL PRIMARY KEY,
    opens_at {double} NOT NULL,
    concurrency INTEGER
);

CREATE TABLE permit (
    token TEXT NOT NULL,
    lane TEXT NOT NULL,
    expires_at {bigint} NOT NULL,
    PRIMARY KEY (token, lane)
);
CREATE INDEX permit_by_lane ON permit (lane, expires_at);

CREATE TABLE place (
    id {serial},
    queue TEXT NOT NULL,
    run_id {bigint} NOT NULL,
    state TEXT NOT NULL CHECK (state IN (
        'waiting', 'holding', 'leaving'
    )),
    capacity INTEGER NOT NULL,
    displaces BOOLEAN NOT NULL,
    due_at {bigint}
);
CREATE INDEX place_in_queue ON place (queue, state, id);
CREATE INDEX place_of_run ON place (run_id);
CREATE INDEX place_due ON place (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE schedule (
    app_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    version_id {bigint} NOT NULL,
    next_at {bigint},
    last_run TEXT,
    PRIMARY KEY (app_id, workflow)
);
CREATE INDEX schedule_next_at ON schedule (next_at);

INSERT INTO workspace (id, name, created_at) VALUES ('default', 'default', 0)
"""

SQLITE = {
    "serial": "INTEGER NOT NULL PRIMARY KEY",
    "bigint": "INTEGER",
    "double": "REAL",
    "clustered": " WITHOUT ROWID",
}
POSTGRES = {
    "serial": "BIGSERIAL PRIMARY KEY",
    "bigint": "BIGINT",
    "double": "DOUBLE PRECISION",
    "clustered": "",
}


def up(migrator: Any, db: Database) -> None:
    words = SQLITE if isinstance(db, SqliteDatabase) else POSTGRES
    for statement in SCHEMA.format(**words).split(";"):
        db.execute_sql(statement)

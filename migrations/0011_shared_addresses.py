"""Several workflows at one address, follow-ups, and deliveries that are found by event ID."""

from typing import Any

from peewee import Database, SqliteDatabase

SCHEMA = """
CREATE TABLE old_hook AS SELECT * FROM hook;
DROP TABLE hook;
CREATE TABLE hook (
    address_digest TEXT NOT NULL,
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    version_id {bigint} NOT NULL REFERENCES workflow_version (id),
    PRIMARY KEY (app_id, workflow)
);
INSERT INTO hook SELECT address_digest, app_id, workflow, version_id FROM old_hook;
DROP TABLE old_hook;
CREATE INDEX hook_by_address ON hook (address_digest);

CREATE TABLE secrets_revision (
    app_id TEXT NOT NULL PRIMARY KEY REFERENCES app (id),
    number {bigint} NOT NULL
);
INSERT INTO secrets_revision SELECT DISTINCT app_id, 1 FROM trigger_secret;

CREATE TABLE kept_follow_up (
    entry_id TEXT NOT NULL PRIMARY KEY,
    match_digest TEXT NOT NULL,
    event TEXT NOT NULL,
    ends_at {bigint} NOT NULL,
    actor TEXT NOT NULL,
    signal TEXT,
    idempotency_key TEXT,
    payload_bytes INTEGER NOT NULL,
    payload TEXT NOT NULL
);
CREATE INDEX kept_follow_up_by_match ON kept_follow_up (match_digest, entry_id);
CREATE INDEX kept_follow_up_by_end ON kept_follow_up (ends_at);

{wider_log};
CREATE INDEX delivery_entry_by_source ON delivery_entry (replay_of, id) WHERE replay_of IS NOT NULL;
CREATE INDEX delivery_entry_by_event ON delivery_entry (event_id, app_id, id)
    WHERE event_id IS NOT NULL;
CREATE INDEX delivery_entry_shared ON delivery_entry (shared_id, id) WHERE shared_id IS NOT NULL;
CREATE INDEX delivery_entry_follow_up ON delivery_entry (follow_up_id, outcome, id)
    WHERE follow_up_id IS NOT NULL
"""

CHECK = """CHECK (outcome IN (
    'accepted', 'applied', 'ignored', 'deduplicated', 'rejected', 'forbidden'
))"""
OLD_COLUMNS = """
    id, app_id, workflow, at, outcome, reason, run_uuid, replay_of, actor, version, address,
    headers, body
"""
NEW_COLUMNS = (
    *("event_id TEXT", "first_id TEXT", "shared_id TEXT", "follow_up_id TEXT"),
    *("runs INTEGER", "skipped INTEGER", "bulk_job TEXT", "claims TEXT"),
)

# SQLite cannot change a check, so the log is made anew.
SQLITE_LOG = f"""
ALTER TABLE delivery_entry RENAME TO old_delivery_entry;
CREATE TABLE delivery_entry (
    id TEXT NOT NULL PRIMARY KEY,
    app_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    at INTEGER NOT NULL,
    outcome TEXT NOT NULL {CHECK},
    reason TEXT,
    run_uuid TEXT,
    replay_of TEXT,
    actor TEXT,
    version INTEGER,
    address TEXT,
    {", ".join(NEW_COLUMNS)},
    headers TEXT,
    body BLOB
);
INSERT INTO delivery_entry ({OLD_COLUMNS}) SELECT {OLD_COLUMNS} FROM old_delivery_entry;
DROP TABLE old_delivery_entry;
CREATE INDEX delivery_entry_by_app ON delivery_entry (app_id, workflow, outcome, id);
CREATE INDEX delivery_entry_by_run ON delivery_entry (run_uuid, id) WHERE run_uuid IS NOT NULL;
CREATE INDEX delivery_entry_unverified ON delivery_entry (app_id, workflow, id)
    WHERE address IS NULL
"""
POSTGRES_LOG = f"""
ALTER TABLE delivery_entry DROP CONSTRAINT delivery_entry_outcome_check;
ALTER TABLE delivery_entry ADD {CHECK}, ADD {", ADD ".join(NEW_COLUMNS)};
DROP INDEX delivery_entry_by_source
"""

SQLITE = {"bigint": "INTEGER", "wider_log": SQLITE_LOG}
POSTGRES = {"bigint": "BIGINT", "wider_log": POSTGRES_LOG}


def up(migrator: Any, db: Database) -> None:
    words = SQLITE if isinstance(db, SqliteDatabase) else POSTGRES
    for statement in SCHEMA.format(**words).split(";"):
        db.execute_sql(statement)

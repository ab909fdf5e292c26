"""Schedules with ids and rules of their own, the ticks that they skip, and alerts of any kind."""

import json
from typing import Any

from peewee import Database, SqliteDatabase

OLD_SCHEDULES = """
SELECT s.app_id, s.workflow, s.version_id, s.next_at, s.last_run, v.created_at, v.document
FROM schedule s JOIN workflow_version v ON v.id = s.version_id
"""

# SQLite can change neither a table's key nor its checks, so both tables are made anew.
SCHEMA = """
DROP TABLE schedule;
CREATE TABLE schedule (
    app_id TEXT NOT NULL,
    id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    version_id {bigint} NOT NULL,
    cron TEXT NOT NULL,
    timezone TEXT NOT NULL,
    overlap TEXT NOT NULL,
    paused BOOLEAN NOT NULL,
    next_at {bigint},
    planned_at {bigint} NOT NULL,
    last_run TEXT,
    skipped_ticks {bigint} NOT NULL,
    skipped_in_a_row {bigint} NOT NULL,
    skipped_at {bigint},
    skip_cause TEXT,
    skip_message TEXT,
    params TEXT NOT NULL,
    PRIMARY KEY (app_id, id)
);
CREATE INDEX schedule_next_at ON schedule (next_at);
CREATE INDEX schedule_planned_at ON schedule (planned_at);
CREATE INDEX schedule_of_app ON schedule (app_id, next_at);
CREATE INDEX schedule_of_workflow ON schedule (app_id, workflow, id);
CREATE INDEX schedule_skipping ON schedule (skipped_at) WHERE skipped_at IS NOT NULL;
CREATE INDEX schedule_skipping_in_app ON schedule (app_id, skipped_at) WHERE skipped_at IS NOT NULL;

CREATE TABLE old_alert AS SELECT * FROM alert;
DROP TABLE alert;
CREATE TABLE alert (
    id TEXT NOT NULL PRIMARY KEY,
    kind TEXT NOT NULL,
    app_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    step TEXT,
    cause TEXT,
    untold {bigint} NOT NULL,
    found_at {bigint} NOT NULL,
    quiet_until {bigint} NOT NULL,
    example_id TEXT NOT NULL,
    example_message TEXT
);
INSERT INTO alert SELECT * FROM old_alert;
DROP TABLE old_alert
"""

INSERT = """
INSERT INTO schedule (app_id, id, workflow, version_id, next_at, last_run, planned_at, cron,
                      timezone, overlap, params, paused, skipped_ticks, skipped_in_a_row)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, FALSE, 0, 0)
"""


def up(migrator: Any, db: Database) -> None:
    old = db.execute_sql(OLD_SCHEDULES).fetchall()
    bigint = "INTEGER" if isinstance(db, SqliteDatabase) else "BIGINT"
    for statement in SCHEMA.format(bigint=bigint).split(";"):
        db.execute_sql(statement)
    for app_id, workflow, *kept, document in old:
        rule = json.loads(document)["schedule"]
        cron, params = _as_json(rule["cron"])[1:-1], _as_json(rule.get("params", {}))
        values = cron, rule.get("timezone", "UTC"), rule.get("overlap", "skip"), params
        row = app_id, f"workflow:{workflow}", workflow, *kept, *values
        db.execute_sql(INSERT.replace("?", db.param), row)


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

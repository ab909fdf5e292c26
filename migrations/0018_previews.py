"""The cause of each failure, and bulk jobs that have a key or come from a preview."""

import hashlib
import json
import re
from typing import Any

from peewee import Database

SCHEMA = """
ALTER TABLE bulk_job ADD COLUMN from_job TEXT;
ALTER TABLE bulk_job ADD COLUMN idempotency_digest TEXT;
ALTER TABLE bulk_job ADD COLUMN request_digest TEXT;
CREATE UNIQUE INDEX bulk_job_idempotency ON bulk_job (app_id, idempotency_digest)
    WHERE idempotency_digest IS NOT NULL;
ALTER TABLE bulk_request ADD COLUMN must_match TEXT;
ALTER TABLE bulk_result ADD COLUMN plan TEXT;
ALTER TABLE bulk_result ADD COLUMN warnings TEXT;

ALTER TABLE run ADD COLUMN error_cause TEXT;
ALTER TABLE step ADD COLUMN error_cause TEXT;
DROP INDEX run_unsuccessful
"""
INDEX = """
CREATE INDEX run_unsuccessful
    ON run (status, app_id, created_at, id, workflow, error_step, error_class, error_cause, uuid)
    WHERE status IN ('failed', 'cancelled')
"""
FAILED = """
SELECT error_message, id FROM run WHERE status = 'failed' AND id > {0} ORDER BY id LIMIT 1000
"""
RETRYING = """
SELECT error_message, run_id, item, name FROM task JOIN step USING (run_id, item, name)
WHERE error_message IS NOT NULL
"""

PARTICULAR = re.compile(
    r"(?<![\w.+-])[\w.+-]+@[\w.-]+|(?<![\w-])(?=[a-zA-Z_-]*\d)[\w-]{20,}"
    r"|(?<![^\W_])[a-zA-Z]*\d[^\W_]*|(?<=[a-z]_)(?=[a-z]*[A-Z])[^\W_]{10,}",
    re.ASCII,
)


def cause_of(escaped: str) -> str:
    masked = re.sub(r"-?#(?:[-+.,:/_]#)*", "#", PARTICULAR.sub("#", json.loads(f'"{escaped}"')))
    return hashlib.sha256(masked.encode()).hexdigest()[:12]


def fill(db: Database, table: str, key: str, rows: list[Any]) -> None:
    change = f"UPDATE {table} SET error_cause = {{0}} WHERE {key}".format(db.param)
    db.cursor().executemany(change, [(cause_of(message), *row) for message, *row in rows])


def fill_causes(db: Database) -> None:
    after = 0
    while failed := db.execute_sql(FAILED.format(after)).fetchall():
        fill(db, "run", "id = {0}", failed)
        after = failed[-1][1]
    retrying = db.execute_sql(RETRYING).fetchall()
    fill(db, "step", "run_id = {0} AND item = {0} AND name = {0}", retrying)


def up(migrator: Any, db: Database) -> None:
    for statement in SCHEMA.split(";"):
        db.execute_sql(statement)
    fill_causes(db)
    db.execute_sql(INDEX)

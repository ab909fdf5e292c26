"""A task's phase apart from the reason that it waits, and the manual's names for three things."""

from typing import Any

from peewee import Database, SqliteDatabase

SCHEMA = """
ALTER TABLE task RENAME COLUMN queue TO phase;
ALTER TABLE task ADD COLUMN reason TEXT;
UPDATE task SET reason = CASE WHEN phase = 'check' THEN 'child' ELSE phase END
WHERE phase IN ('sleep', 'signal', 'child', 'check');
UPDATE task SET phase = 'waiting' WHERE phase IN ('sleep', 'signal', 'child', 'relay');

ALTER TABLE task RENAME COLUMN lane TO limit_id;
ALTER TABLE gate RENAME TO step_limit;
ALTER TABLE step_limit RENAME COLUMN lane TO limit_id;
DROP INDEX permit_by_lane;
ALTER TABLE permit RENAME COLUMN lane TO limit_id;
CREATE INDEX permit_by_limit ON permit (limit_id, expires_at);
ALTER TABLE step RENAME COLUMN fan TO item_counts
"""


def up(migrator: Any, db: Database) -> None:
    for statement in SCHEMA.split(";"):
        db.execute_sql(statement)
    if not isinstance(db, SqliteDatabase):
        db.execute_sql("ALTER INDEX gate_pkey RENAME TO step_limit_pkey")

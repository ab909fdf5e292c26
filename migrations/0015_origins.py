"""The tick that started a run, and the trace that it belongs to."""

from typing import Any

from peewee import Database, SqliteDatabase


def up(migrator: Any, db: Database) -> None:
    bigint = "INTEGER" if isinstance(db, SqliteDatabase) else "BIGINT"
    db.execute_sql(f"ALTER TABLE run ADD COLUMN scheduled_at {bigint}")
    db.execute_sql("ALTER TABLE run ADD COLUMN traceparent TEXT")

"""A count of the changes to each run, by which a process knows that its copy is current."""

from typing import Any

from peewee import Database


def up(migrator: Any, db: Database) -> None:
    db.execute_sql("ALTER TABLE run ADD COLUMN revision INTEGER NOT NULL DEFAULT 0")

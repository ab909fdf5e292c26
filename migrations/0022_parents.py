"""An index by which a run finds its own children, without reading the rest of its family."""

from typing import Any

from peewee import Database


def up(migrator: Any, db: Database) -> None:
    db.execute_sql("CREATE INDEX run_by_parent ON run (parent_uuid) WHERE parent_uuid IS NOT NULL")

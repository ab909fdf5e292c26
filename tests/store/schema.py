"""A database's schema as a set of facts, read from its own catalogue."""

import re

from peewee import SqliteDatabase

_POSTGRES = """
    SELECT table_name::text, concat_ws(' ', 'column', column_name, data_type,
        'nullable:', is_nullable, CASE WHEN column_default LIKE 'nextval%%' THEN 'serial' END)
    FROM information_schema.columns WHERE table_schema = 'public'
    UNION ALL
    SELECT conrelid::regclass::text, pg_get_constraintdef(oid)
    FROM pg_constraint WHERE connamespace = 'public'::regnamespace
    UNION ALL
    SELECT tablename::text, indexdef FROM pg_indexes WHERE schemaname = 'public'
"""


def facts_of(db):
    """Pairs of a table and a column, key, check or index of it. Order and defaults do not count."""
    facts = _sqlite_facts(db) if isinstance(db, SqliteDatabase) else db.execute_sql(_POSTGRES)
    return {(table, fact) for table, fact in facts if table != "schema_migration"}


def _sqlite_facts(db):
    # An index with no SQL is SQLite's own, for a primary key.
    catalogue = "SELECT type, tbl_name, sql FROM sqlite_master WHERE sql IS NOT NULL"
    for kind, table, sql in db.execute_sql(catalogue):
        if kind == "index":
            yield table, _plain(sql)
            continue
        for _, name, declared, required, _, place in db.execute_sql(
            f'PRAGMA table_info("{table}")'
        ):
            # peewee's name for the same storage.
            declared = declared.replace("BOOLEAN", "INTEGER")
            yield table, f"column {name} {declared} required: {required} place in key: {place}"
        for reference in db.execute_sql(f'PRAGMA foreign_key_list("{table}")'):
            yield table, f"foreign key {reference[2:]}"
        for check in re.findall(r"CHECK\((?:[^()]|\([^()]*\))*\)", _plain(sql)):
            yield table, check


def _plain(sql):
    """SQLite keeps a statement as it was written."""
    return re.sub(r" ?([(),]) ?", r"\1", " ".join(sql.replace('"', "").split()))

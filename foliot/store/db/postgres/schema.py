"""Which schema of a Postgres database holds Foliot's tables."""

import re
from urllib.parse import quote

import psycopg

from foliot.errors import StartupError

# Each set of Foliot's tables that this role may read, in the order of the search path.
_SETS = """
    SELECT nspname AS name, array_position(current_schemas(false), nspname) AS place
    FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE relname IN ('schema_migration', 'key_check')
        AND has_table_privilege(pg_class.oid, 'SELECT')
    GROUP BY nspname HAVING count(*) = 2 ORDER BY place, name
"""
# Postgres makes tables in the first schema of the path that exists, and that can change: by
# default a schema named after the role comes first, from the moment that someone makes one.
KEEP_TO_ONE_SCHEMA = f"""
    SELECT set_config('search_path', quote_ident(name), false)
    FROM ({_SETS}) AS sets WHERE place IS NOT NULL ORDER BY place LIMIT 1
"""
_PATH = """
    SELECT current_schema(), setting, source = 'client' FROM pg_settings WHERE name = 'search_path'
"""


def check_schema(connection: psycopg.Connection) -> list[str]:
    """Raises `StartupError` unless it is clear where the tables belong. Returns warnings."""
    [(first_schema, path, is_from_url)] = connection.execute(_PATH)
    sets = connection.execute(_SETS).fetchall()
    on_path = [name for name, place in sets if place]
    if len(on_path) > 1:
        return [
            f"the schemas '{on_path[0]}' and '{on_path[1]}' each hold a set of Foliot's tables, "
            f"and the first is in use. To use the other, {_how_to_choose(on_path[1])}"
        ]
    if on_path:
        return []
    if sets and not (is_from_url and first_schema):
        raise StartupError(
            f"Foliot's tables are in the schema '{sets[0][0]}', which is not on the search_path "
            f"({path}). To use them, {_how_to_choose(sets[0][0])} For a separate set of tables, "
            "name an existing schema of their own in the same way."
        )
    if first_schema is None:
        raise StartupError(
            f"Postgres's search_path ({path}) names no schema that exists and that this role may "
            "use. Make one with CREATE SCHEMA, grant USAGE on it, or correct the search_path."
        )
    return []


def _how_to_choose(schema: str) -> str:
    name = schema if re.fullmatch(r"[a-z_][a-z0-9_]*", schema) else f'"{schema}"'
    option = quote(f"-csearch_path={name}".replace(" ", "\\ "))
    return f"add options={option} to the query of the database's URL."

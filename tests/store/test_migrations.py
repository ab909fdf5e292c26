import subprocess
import sys
from contextlib import ExitStack, closing

from foliot.settings import Settings
from foliot.startup import migrate_database
from foliot.store.db.database import dialect_for
from foliot.store.models import all_tables
from tests.store.schema import facts_of
from tests.support.process import REPO

MIGRATIONS = sorted(file.stem for file in (REPO / "migrations").glob("[0-9]*.py"))

# Imports first, so that the processes reach the database together.
MIGRATE_ON_CUE = """
from foliot.settings import Settings
from foliot.startup import migrate_database
from foliot.store.db.database import dialect_for

settings = Settings.from_environ()
dialect = dialect_for(settings)
print(flush=True)
input()
print(*migrate_database(settings, dialect))
"""


def migrate(environ):
    settings = Settings.from_environ(environ)
    return migrate_database(settings, dialect_for(settings))


def connect(environ):
    settings = Settings.from_environ(environ)
    settings.instance_dir.mkdir(exist_ok=True)
    return closing(dialect_for(settings).connection(writes=False))


def test_the_migrations_build_exactly_what_the_models_describe(database, make_database):
    migrate(database)
    tables = all_tables()
    with connect(database) as migrated, make_database() as empty, connect(empty) as modelled:
        with modelled.bind_ctx(tables):
            modelled.create_tables(tables, safe=False)
        built, described = facts_of(migrated), facts_of(modelled)
    assert built == described
    assert {table for table, _ in built} == {table._meta.table_name for table in tables}
    for kind in ("CHECK", "CASCADE", "UNIQUE INDEX", "WHERE"):
        assert any(kind in fact for _, fact in built), f"no {kind} was compared"


def test_each_migration_is_applied_once_and_in_order(database):
    assert migrate(database) == MIGRATIONS
    assert migrate(database) == []


def test_of_processes_that_migrate_at_once_one_does_and_all_succeed(database):
    command = [sys.executable, "-c", MIGRATE_ON_CUE]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with ExitStack() as stack:
        racers = [
            stack.enter_context(subprocess.Popen(command, env=database, **pipes)) for _ in range(4)
        ]
        for racer in racers:
            racer.stdout.readline()
        for racer in racers:
            racer.stdin.write("\n")
        applied = [racer.stdout.read().split() for racer in racers]
    assert [racer.returncode for racer in racers] == [0] * 4
    assert sorted(applied) == [[], [], [], MIGRATIONS]

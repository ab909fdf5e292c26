"""Running the operations commands, and looking at the databases that they leave."""

import sqlite3
from contextlib import closing
from pathlib import Path

from click.testing import CliRunner

from foliot import __version__
from foliot.cli import main
from foliot.settings import Settings
from foliot.store.db.database import dialect_for
from foliot.store.models import all_tables
from foliot.store.models.runs import Process
from tests.maintenance.every_state import RELEASES
from tests.support.databases import MASTER_KEY, OPERATOR_TOKEN

OTHER_KEY = "YW5vdGhlciBrZXksIG9mIHRoaXJ0eS10d28gYnl0ZXM="
PASSWORD = "hunter2"


def run(environ, *arguments, status=0):
    result = CliRunner().invoke(
        main, list(map(str, arguments)), env=environ, catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    for secret in (MASTER_KEY, OTHER_KEY, OPERATOR_TOKEN, PASSWORD):
        assert secret not in result.output
    return result.output


def refusal(environ, *arguments):
    return run(environ, *arguments, status=1)


def sqlite_file(environ):
    return Path(environ["FOLIOT_INSTANCE_DIR"], "foliot.db")


def write_fixture(path, version=__version__):
    path.parent.mkdir(exist_ok=True)
    path.touch(mode=0o600)
    with closing(sqlite3.connect(path)) as db:
        db.executescript((RELEASES / f"{version}.sql").read_text("utf-8"))
        db.execute("PRAGMA journal_mode = wal")
    return path


def connect(environ):
    return closing(dialect_for(Settings.from_environ(environ)).connection(writes=False))


def execute(environ, *statements):
    with connect(environ) as db:
        for statement in statements:
            db.execute_sql(statement)


def rows_of(environ):
    """As the models read them, and so not by the code that copies them. No heartbeats."""

    def plain(row):
        return repr([bytes(value) if isinstance(value, memoryview) else value for value in row])

    with connect(environ) as db:
        return {
            table.__name__: sorted(map(plain, table.select().tuples().execute(db)))
            for table in all_tables()
            if table is not Process
        }


def files_in(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def overwrite_page(path, number):
    with path.open("r+b") as file:
        file.seek(4096 * number)
        file.write(b"\xff" * 4096)

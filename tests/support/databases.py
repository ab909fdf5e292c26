"""Empty databases of either kind, each as the settings that lead to it."""

import itertools
import sqlite3
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from foliot.settings import Settings
from foliot.store.db.database import dialect_for
from foliot.store.maintenance.migrate import migrate

KINDS = ("sqlite", "postgres")
MASTER_KEY = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="
OPERATOR_TOKEN = "operator-token-for-tests"
READONLY_TOKEN = "readonly-token-for-tests"

_numbers = itertools.count()


@contextmanager
def new_database(folder, cluster=None, *, migrated=False):
    """`migrated` copies one that has the schema already, which is several times as quick."""
    environ = {
        "FOLIOT_INSTANCE_DIR": str(folder / f"instance-{next(_numbers)}"),
        "FOLIOT_OPERATOR_TOKENS": f"ops:{OPERATOR_TOKEN}",
        "FOLIOT_READONLY_TOKENS": f"watcher:{READONLY_TOKEN}",
        "FOLIOT_MASTER_KEY": MASTER_KEY,
    }
    if cluster is None:
        if migrated:
            file = Path(environ["FOLIOT_INSTANCE_DIR"], "foliot.db")
            file.parent.mkdir(mode=0o700)
            file.touch(mode=0o600)
            file.write_bytes(_sqlite_template())
        yield environ
        return
    name = f"test_{next(_numbers)}"
    template = _postgres_template(cluster) if migrated else "template1"
    cluster.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    try:
        yield environ | {"FOLIOT_DATABASE_URL": cluster.url(name)}
    finally:
        cluster.execute(f"DROP DATABASE {name} WITH (FORCE)")


@cache
def _sqlite_template():
    with TemporaryDirectory() as folder:
        _migrate(f"sqlite:///{folder}/foliot.db")
        return Path(folder, "foliot.db").read_bytes()


@cache
def _postgres_template(cluster):
    cluster.execute("CREATE DATABASE migrated")
    _migrate(cluster.url("migrated"))
    return "migrated"


def _migrate(url):
    with closing(dialect_for(Settings(database_url=url))) as dialect:
        migrate(dialect)


def is_postgres(environ):
    return "FOLIOT_DATABASE_URL" in environ


def connect(environ):
    """As another program would. Each statement commits, unless it follows a BEGIN."""
    if is_postgres(environ):
        return closing(psycopg.connect(environ["FOLIOT_DATABASE_URL"], autocommit=True))
    path = f"{environ['FOLIOT_INSTANCE_DIR']}/foliot.db"
    return closing(sqlite3.connect(path, timeout=20, isolation_level=None))


def execute(environ, *statements):
    with connect(environ) as connection:
        for statement in statements:
            connection.execute(statement)

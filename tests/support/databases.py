"""Empty databases of either kind, each as the settings that lead to it."""

import itertools
import sqlite3
from contextlib import closing, contextmanager

import psycopg

KINDS = ("sqlite", "postgres")
MASTER_KEY = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="
OPERATOR_TOKEN = "operator-token-for-tests"
READONLY_TOKEN = "readonly-token-for-tests"

_numbers = itertools.count()


@contextmanager
def new_database(folder, cluster=None):
    environ = {
        "FOLIOT_INSTANCE_DIR": str(folder / f"instance-{next(_numbers)}"),
        "FOLIOT_OPERATOR_TOKENS": f"ops:{OPERATOR_TOKEN}",
        "FOLIOT_READONLY_TOKENS": f"watcher:{READONLY_TOKEN}",
        "FOLIOT_MASTER_KEY": MASTER_KEY,
    }
    if cluster is None:
        yield environ
        return
    name = f"test_{next(_numbers)}"
    cluster.execute(f"CREATE DATABASE {name}")
    try:
        yield environ | {"FOLIOT_DATABASE_URL": cluster.url(name)}
    finally:
        cluster.execute(f"DROP DATABASE {name} WITH (FORCE)")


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

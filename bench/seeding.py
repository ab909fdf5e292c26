"""Filling a database quickly: runs that a real server made are multiplied in SQL."""

import os
import random
import sqlite3
import tempfile
import uuid
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psycopg

from bench.foliot_server import running_handler, serving
from foliot.common.clock import MINUTE, system_clock
from foliot.store.db.text import digest
from foliot.store.models import all_tables
from foliot.store.models.runs import Run
from foliot.store.models.triggers import DeliveryEntry
from foliot.store.runs.labels import digest_of
from tests.support.databases import new_database

_RUNS_PER_KEY = 3
_COPY = """
    CREATE TEMP TABLE copied (
        id BIGINT, original BIGINT, shift BIGINT, uuid TEXT, original_uuid TEXT,
        key TEXT, key_digest TEXT, idempotency_key TEXT, idempotency_digest TEXT, label_digest TEXT
    )
"""
# In these, `o` is a row of the original and `c` describes its copy.
_REPLACED = {
    "run.id": "c.id",
    "run_id": "c.id",
    "uuid": "c.uuid",
    "run_uuid": "c.uuid",
    "delivery_entry.id": "substr(c.uuid, 1, 24) || substr(o.id, 25)",
    "delivery_entry.event_id": "c.idempotency_key",
    "run_label.digest": "CASE WHEN o.name = 'customer' THEN c.label_digest ELSE o.digest END",
    "run_label.value": "CASE WHEN o.name = 'customer' THEN c.key ELSE o.value END",
    "task_id": "'task_' || replace(c.uuid, '-', '') || substr(o.task_id, 38)",
    "call_id": "'task_' || replace(c.uuid, '-', '') || substr(o.call_id, 38)",
    "step_call.key": "o.key",
} | {
    column: f"CASE WHEN o.{column} IS NOT NULL THEN c.{column} END"
    for column in ("key", "key_digest", "idempotency_key", "idempotency_digest")
}


class Site:
    """A database and a handler, which outlast the servers that are started on them."""

    def __init__(self, folder, environ, handler_url):
        self.folder, self.environ, self.handler_url = folder, environ, handler_url
        self.postgres_url = environ.get("FOLIOT_DATABASE_URL")
        self.sqlite_file = Path(environ["FOLIOT_INSTANCE_DIR"], "foliot.db")

    @contextmanager
    def serving(self, *flags, **variables):
        with serving(self.folder, self.environ | variables, self.handler_url, *flags) as server:
            yield server
            server.kill()  # This also waits for the worker, which has the database open.

    def connect(self):
        if self.postgres_url:
            return closing(psycopg.connect(self.postgres_url, autocommit=True))
        return closing(sqlite3.connect(self.sqlite_file, isolation_level=None))


@contextmanager
def new_site(cluster=None):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="foliot-bench-")))
        environ = stack.enter_context(new_database(folder, cluster))
        yield Site(folder, environ, stack.enter_context(running_handler("bench.slow_handler")))


def multiply(site, copies, *, deliveries_after=0, window_ms=60 * MINUTE):
    """Stores a copy for each (id of a run, time at which the copy starts). No server may be up.

    Each has its own id, key, `customer` label and event ID, and all its times are moved. Those with
    an event ID get a duplicate window, unless it has ended already. Child runs cannot be copied.
    """
    with site.connect() as db:
        db.execute(_COPY)
        rows = _described(db.execute("SELECT uuid, id, created_at FROM run").fetchall(), copies)
        with (_loading_postgres if site.postgres_url else _loading_sqlite)(db, rows):
            _copy_rows(db, Run, "id", "c.original")
            for table in all_tables():
                if "run" in table._meta.fields:
                    _copy_rows(db, table, "run_id", "c.original")
            recent = f"o.at + c.shift > {deliveries_after}"
            _copy_rows(db, DeliveryEntry, "run_uuid", "c.original_uuid", recent)
            db.execute(f"""
                INSERT INTO dedup_window (digest, ends_at)
                SELECT idempotency_digest, created_at + {window_ms} FROM run
                WHERE id >= (SELECT min(id) FROM copied) AND idempotency_digest IS NOT NULL
                  AND created_at > {system_clock() - window_ms}
            """)
    os.sync()  # Or the first measurement would share the disk with all this.


def key_of(number):
    """Of the copy with this number, from 0, if its original has a key."""
    return f"customer_{number // _RUNS_PER_KEY:07}"


def event_id_of(number):
    return f"old_{number:09}"


def _described(stored, copies):
    originals = {run_uuid: (run_id, created_at) for run_uuid, run_id, created_at in stored}
    first_id = max(run_id for run_id, _ in originals.values()) + 1
    for number, (original, at) in enumerate(copies):
        original_id, created_at = originals[original]
        version_7 = at << 80 | 0x7 << 76 | random.getrandbits(12) << 64 | 0x2 << 62
        run_uuid = str(uuid.UUID(int=version_7 | random.getrandbits(62)))
        key, event_id = key_of(number), event_id_of(number)
        identity = first_id + number, original_id, at - created_at, run_uuid, original
        yield *identity, key, digest(key), event_id, digest(event_id), digest_of("customer", key)


def _copy_rows(db, model, link, linked_to, condition="1 = 1"):
    table = model._meta.table_name
    columns = [field.column_name for field in model._meta.sorted_fields]
    db.execute(f"CREATE TEMP TABLE original AS SELECT * FROM {table}")
    db.execute(f"CREATE INDEX original_by_run ON original ({link})")
    db.execute("ANALYZE original")
    db.execute(f"""
        INSERT INTO {table} ({", ".join(columns)})
        SELECT {", ".join(_value(table, column) for column in columns)}
        FROM copied c CROSS JOIN original o WHERE o.{link} = {linked_to} AND {condition}
    """)
    db.execute("DROP TABLE original")


def _value(table, column):
    if column in ("at", "deadline") or column.endswith("_at"):
        return f"o.{column} + c.shift"
    return _REPLACED.get(f"{table}.{column}") or _REPLACED.get(column) or f"o.{column}"


@contextmanager
def _loading_sqlite(db, rows):
    for pragma in ("journal_mode = off", "synchronous = off", "cache_size = -400000"):
        db.execute(f"PRAGMA {pragma}").fetchall()
    db.execute("BEGIN")
    db.executemany(f"INSERT INTO copied VALUES ({', '.join('?' * 10)})", rows)
    yield
    db.execute("COMMIT")
    db.execute("PRAGMA journal_mode = wal").fetchall()


@contextmanager
def _loading_postgres(db, rows):
    db.execute("SET session_replication_role = replica")  # Foreign keys go unchecked.
    with db.cursor().copy("COPY copied FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)
    db.execute("ANALYZE copied")
    yield
    db.execute("SELECT setval(pg_get_serial_sequence('run', 'id'), max(id)) FROM run")
    db.execute("VACUUM ANALYZE")  # As autovacuum would have, over the days that this stands for.
    db.execute("CHECKPOINT")

"""Postgres: any number of processes and machines on one database."""

import ipaddress
import logging
import os
import secrets
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeVar

import gevent
import psycopg
from gevent import monkey
from peewee import Database, PostgresqlDatabase

from foliot.errors import StartupError
from foliot.store.db.dialect import Dialect, Runner, driver_error
from foliot.store.db.faults import explained
from foliot.store.db.postgres.pipeline import Pipeline
from foliot.store.db.postgres.pooler import refuse_shared_sessions
from foliot.store.db.postgres.schema import KEEP_TO_ONE_SCHEMA, check_schema
from foliot.store.db.postgres.url import read_url
from foliot.store.db.postgres.waits import logging_waits

T = TypeVar("T")

log = logging.getLogger(__name__)

_NOW = "SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint"
_CHANNEL = "foliot"
_TOPICS_PER_NOTICE = 50  # A notice holds at most 8,000 bytes.
_SESSION = f"""
    SET statement_timeout = '30s';
    SET lock_timeout = '5s';
    SET idle_in_transaction_session_timeout = '10s';
    SET synchronous_commit = on;
    SET jit = off;
    {KEEP_TO_ONE_SCHEMA}
"""
# Hot statements are prepared while their tables may be empty, and must stay indexed as they fill.
# A bitmap scan would read every match and sort them, where the first few are wanted.
_WRITER_SESSION = _SESSION + "; SET enable_seqscan = off; SET enable_bitmapscan = off"
# Postgres enforces those limits itself, which is no help when it is Postgres that hangs.
_BEGIN_SECONDS = 3
_STATEMENT_SECONDS = 35
_HOT_WRITE_SECONDS = 10  # Twice the wait for a lock. Every sender waits behind it.
_PATIENT_CONNECTION = {
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "3",
    "tcp_user_timeout": "20000",
    "application_name": "foliot",
}


def _is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in ("", "localhost") or host.startswith(("/", "@"))


@contextmanager
def _answering_within(seconds: float, connection: psycopg.Connection) -> Iterator[None]:
    try:
        with gevent.Timeout(seconds, TimeoutError):
            yield
    except TimeoutError:
        connection.close()
        raise psycopg.OperationalError(f"Postgres did not answer within {seconds} s") from None


class _Connection(PostgresqlDatabase):
    session: str
    patience_seconds: float
    pipeline: Pipeline
    serves_store = False
    """Otherwise it migrates or copies, which may take any time."""

    def _initialize_connection(self, conn: psycopg.Connection) -> None:
        with _answering_within(_BEGIN_SECONDS, conn):
            conn.execute(self.session.encode(), prepare=False)
        self.pipeline = Pipeline(conn, self.patience_seconds)

    def execute_sql(self, sql: str, params: Any = None) -> Any:
        if not self.serves_store:
            return Database.execute_sql(self, sql, params)
        with _answering_within(_STATEMENT_SECONDS, Database.connection(self)):
            return Database.execute_sql(self, sql, params)


class Postgres(Dialect):
    reader_count = 6
    single_machine = False
    carries_hints = True

    def __init__(self, url: str) -> None:
        given = read_url(url)
        self._parameters: dict[str, Any] = _PATIENT_CONNECTION | given | {"client_encoding": "utf8"}
        self._name = self._parameters.pop("dbname", os.environ.get("PGDATABASE", ""))
        if not self._name:
            raise StartupError("FOLIOT_DATABASE_URL must name a database: postgresql://host/name")
        hosts = given.get("hostaddr") or given.get("host") or os.environ.get("PGHOST", "")
        self.is_remote = not all(map(_is_this_machine, hosts.split(",")))
        self.description = "the Postgres database"
        self._sender = secrets.token_hex(4)

    def connection(self, *, writes: bool) -> Database:
        db = _Connection(self._name, thread_safe=False, prefer_psycopg3=True, **self._parameters)
        db.session = _WRITER_SESSION if writes else _SESSION
        db.patience_seconds = _HOT_WRITE_SECONDS if writes else _STATEMENT_SECONDS
        return db

    def check_address(self) -> list[str]:
        with (
            explained(f"cannot use {self.description}", psycopg.Error),
            closing(self._plain_connection()) as connection,
            _answering_within(_STATEMENT_SECONDS, connection),
        ):
            refuse_shared_sessions(connection, self._plain_connection)
            return check_schema(connection)

    def _plain_connection(self) -> psycopg.Connection:
        """It leaves nothing in its session, and its name is not that of a running server."""
        own: dict[str, Any] = {"dbname": self._name, "application_name": "foliot check"}
        return psycopg.connect(autocommit=True, prepare_threshold=None, **self._parameters | own)

    def runner(self, db: Database, *, writes: bool = False) -> Runner:
        assert isinstance(db, _Connection)
        db.connect(reuse_if_open=True)
        return db.pipeline

    def begin(self, db: Database, *, writes: bool) -> int:
        mode = "READ COMMITTED" if writes else "REPEATABLE READ READ ONLY"
        assert isinstance(db, _Connection)
        db.serves_store = True
        runner = self.runner(db)
        with _answering_within(_BEGIN_SECONDS, Database.connection(db)):
            runner.send(f"BEGIN ISOLATION LEVEL {mode}", {})
            now: int = runner.fetch(_NOW, {})[0][0]
        return now

    def perform(self, transaction: Callable[[], T], *, writes: bool) -> T:
        return transaction()

    def lock(self, db: Database, name: str, *, wait: bool, shared: bool = False) -> bool:
        function = "pg_advisory_xact_lock" if wait else "pg_try_advisory_xact_lock"
        function += "_shared" if shared else ""
        [[taken]] = self.runner(db).fetch(
            f"SELECT {function}(hashtextextended(:name, 0))", {"name": name}
        )
        return wait or bool(taken)

    @contextmanager
    def migration_lock(self, db: Database) -> Iterator[None]:
        # Both last for the session, which the caller closes.
        db.execute_sql("SET statement_timeout = 0; SET lock_timeout = 0")
        if db.execute_sql("SHOW server_encoding").fetchone()[0] not in ("UTF8", "SQL_ASCII"):
            raise StartupError("the Postgres database must be created with ENCODING 'UTF8'")
        [pid] = db.execute_sql("SELECT pg_backend_pid()").fetchone()
        with logging_waits(pid, self._plain_connection):
            db.execute_sql("SELECT pg_advisory_lock(hashtextextended('foliot migrations', 0))")
            yield

    def is_outage(self, error: BaseException) -> bool:
        outages = (
            psycopg.OperationalError,
            psycopg.InterfaceError,
            psycopg.errors.ReadOnlySqlTransaction,
            psycopg.errors.IdleInTransactionSessionTimeout,
        )
        return isinstance(driver_error(error), outages) and not self.is_deadlock(error)

    def is_deadlock(self, error: BaseException) -> bool:
        return isinstance(driver_error(error), psycopg.errors.DeadlockDetected)

    def broadcast(self, db: Database, topics: Collection[str]) -> None:
        names = list(topics)
        for start in range(0, len(names), _TOPICS_PER_NOTICE):
            notice = " ".join([self._sender, *names[start : start + _TOPICS_PER_NOTICE]])
            self.runner(db).send(f"SELECT pg_notify('{_CHANNEL}', :notice)", {"notice": notice})

    def hints(self) -> Iterator[str]:
        # Listening blocks for ever, which only a patched process can afford.
        while monkey.is_module_patched("select"):
            try:
                with closing(self.connection(writes=False)) as db:
                    db.execute_sql(f"LISTEN {_CHANNEL}")
                    for notice in db.connection().notifies():
                        sender, *topics = notice.payload.split(" ")
                        if sender != self._sender:
                            yield from topics
            except Exception as error:
                log.debug("listening for other processes failed: %s", error)
                gevent.sleep(1)

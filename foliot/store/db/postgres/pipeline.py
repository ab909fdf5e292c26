"""Compiled statements on Postgres, with as few waits as their results allow.

A write whose result nobody reads is not waited for: Postgres works through it while this process
prepares the next. This uses libpq's pipeline mode directly, because psycopg's cursors cost several
times the statement itself.
"""

import re
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cache
from itertools import count
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec
import psycopg
from gevent.select import select
from gevent.socket import wait_read
from psycopg.adapt import Transformer
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus
from psycopg.pq.abc import PGresult

from foliot.store.db.dialect import PARAMETER, Parameters, Row, Runner

_PER_TRANSMISSION = 40
_MAX_UNANSWERED = 2000
_ROWS_PER_INSERT = 200
_SMALL_ROW_BYTES = 4096
_PLAIN_INSERT = re.compile(r"INSERT INTO (\w+) \(([\w, ]+)\) VALUES \(([:\w, ]+)\)([^:]*)")
_UPDATES_BY = re.compile(r"ON CONFLICT \(([\w, ]+)\) DO UPDATE")
_numbers = count()


class _Compiled(NamedTuple):
    name: bytes
    sql: bytes
    parameters: list[str]


@cache
def _compile(sql: str) -> _Compiled:
    names = list(dict.fromkeys(PARAMETER.findall(sql)))
    numbered = PARAMETER.sub(lambda found: f"${names.index(found[1]) + 1}", sql)
    return _Compiled(f"foliot_{next(_numbers)}".encode(), numbered.encode(), names)


def _in_order(sql: str, parameters: Parameters) -> Row:
    return tuple(map(parameters.__getitem__, _compile(sql).parameters))


@cache
def _from_json(sql: str) -> str | None:
    """An insert as one that takes many rows, if its parameters are named as its columns.

    For a commit of 100 history events, that measures about a quarter less of this process's time.
    """
    found = _PLAIN_INSERT.fullmatch(sql)
    if found is None or found[3].replace(":", "") != found[2]:
        return None
    table, columns, _, on_conflict = found.groups()
    rows = f"json_populate_recordset(NULL::{table}, :rows)"
    return f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {rows}{on_conflict}"


@cache
def _key_of(sql: str) -> Callable[[Parameters], Hashable] | None:
    found = _UPDATES_BY.search(sql)
    return itemgetter(*found[1].split(", ")) if found else None


def _as_json(sql: str, rows: Sequence[Row]) -> str | None:
    """None where they are better sent one by one."""
    if len(rows) == 1 or any(bytes in map(type, row) for row in rows):
        return None
    columns = _compile(sql).parameters
    named = [dict(zip(columns, row, strict=True)) for row in rows]
    if (key_of := _key_of(sql)) and len(set(map(key_of, named))) < len(rows):
        return None  # One statement may not update a row twice.
    text = msgspec.json.encode(named)
    return text.decode() if len(text) <= len(rows) * _SMALL_ROW_BYTES else None


def _as_text(value: Any) -> bytes:
    if isinstance(value, bytes):
        return b"\\x" + value.hex().encode()
    text = str(value)
    if "\0" in text:  # libpq would silently end the value there.
        raise psycopg.DataError("text for Postgres holds a NUL")
    return text.encode()


class Pipeline(Runner):
    """Belongs to one physical connection, as its prepared statements do."""

    def __init__(self, connection: psycopg.Connection, patience_seconds: float) -> None:
        # psycopg drops every prepared statement at a rollback, if it has prepared any itself.
        connection.prepare_threshold = None
        self._link = connection.pgconn
        self._patience = patience_seconds
        self._loader = Transformer(connection)
        self._prepared: set[bytes] = set()
        self._waiting: list[tuple[_Compiled, list[bytes | None]]] = []
        self._unanswered: list[bytes | None] = []
        """For each result to come, the statement that it prepares, if it does."""

    def send(self, sql: str, parameters: Parameters) -> None:
        self._send_row(sql, _in_order(sql, parameters))

    def _send_row(self, sql: str, row: Row) -> None:
        if len(self._unanswered) >= _MAX_UNANSWERED:
            self.drain()
        self._queue(sql, row)

    def fetch(self, sql: str, parameters: Parameters) -> list[Row]:
        self._queue(sql, _in_order(sql, parameters))
        return self._rows(self._exchange()[-1])

    def insert(self, sql: str, row: Row) -> int | None:
        self._queue(sql, row)
        return next((new_id for (new_id,) in self._rows(self._exchange()[-1])), None)

    def fetch_each(self, sql: str, each: Sequence[Parameters]) -> list[list[Row]]:
        for parameters in each:
            self._queue(sql, _in_order(sql, parameters))
        return [self._rows(result) for result in self._exchange()[-len(each) :]] if each else []

    def send_rows(self, sql: str, rows: Sequence[Row]) -> None:
        for start in range(0, len(rows), _ROWS_PER_INSERT):
            some = rows[start : start + _ROWS_PER_INSERT]
            if (together := _from_json(sql)) and (text := _as_json(sql, some)):
                self._send_row(together, (text,))
            else:
                for row in some:
                    self._send_row(sql, row)

    def set_going(self) -> None:
        if self._waiting:
            self._transmit()

    def drain(self) -> None:
        # After an error that its caller swallowed, Postgres answers COMMIT with a quiet rollback.
        if (results := self._exchange()) and results[-1].command_status == b"ROLLBACK":
            raise psycopg.InternalError("the transaction had failed, and was not committed")

    def discard(self) -> None:
        self._waiting.clear()
        # If the connection is lost, the rollback will say so.
        with suppress(psycopg.Error):
            self._exchange()

    def _queue(self, sql: str, row: Row) -> None:
        if len(self._waiting) >= _PER_TRANSMISSION:
            self._transmit()
        self._waiting.append((_compile(sql), [None if v is None else _as_text(v) for v in row]))

    def _rows(self, result: PGresult) -> list[Row]:
        self._loader.set_pgresult(result)
        return self._loader.load_rows(0, result.ntuples, tuple)

    def _transmit(self) -> None:
        link, batch, self._waiting = self._link, self._waiting, []
        try:
            link.enter_pipeline_mode()
            for compiled, values in batch:
                if compiled.name not in self._prepared and compiled.name not in self._unanswered:
                    link.send_prepare(compiled.name, compiled.sql)
                    self._unanswered.append(compiled.name)
                link.send_query_prepared(compiled.name, values)
                self._unanswered.append(None)
            # Only after a sync does Postgres count us idle, and end the transaction if we freeze.
            link.pipeline_sync()
            self._unanswered.append(None)
            while link.flush():
                if not any(select([link.socket], [link.socket], [], self._patience)):
                    raise self._silence()
                link.consume_input()
        except BaseException:
            link.finish()
            raise

    def _exchange(self) -> list[PGresult]:
        """Returns the results of the statements not yet answered, or raises the first error."""
        self.set_going()
        expected, self._unanswered = self._unanswered, []
        if not expected:
            return []
        try:
            received = [self._next_result() for _ in expected]
            self._link.exit_pipeline_mode()
        except BaseException:
            self._link.finish()
            raise
        results, errors = [], []
        for name, result in zip(expected, received, strict=True):
            status = result.status
            if status == ExecStatus.FATAL_ERROR:
                errors.append(result)
            elif name is None and status != ExecStatus.PIPELINE_SYNC:
                results.append(result)
            elif name is not None and status == ExecStatus.COMMAND_OK:
                self._prepared.add(name)  # A COMMIT is prepared even after an error.
        if errors:
            raise error_from_result(errors[0])
        return results

    def _next_result(self) -> PGresult:
        link = self._link
        for _ in range(2):  # libpq puts one None between results.
            while link.is_busy():
                try:
                    wait_read(link.socket, self._patience)
                except TimeoutError:
                    raise self._silence() from None
                link.consume_input()
            if (result := link.get_result()) is not None:
                return result
        raise psycopg.OperationalError("the connection was lost")

    def _silence(self) -> psycopg.OperationalError:
        return psycopg.OperationalError(f"Postgres did not answer within {self._patience} s")

"""Compiled statements on Postgres, with as few round trips as their results allow.

A write whose result nobody reads waits here, and travels with the next statement that has one. This
uses libpq's pipeline mode directly: psycopg's cursors cost several times the statement itself.
"""

import re
from collections.abc import Mapping
from functools import cache
from itertools import count
from typing import Any, NamedTuple

import psycopg
from gevent.select import select
from gevent.socket import wait_read
from psycopg.adapt import Transformer
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus
from psycopg.pq.abc import PGresult

from foliot.store.dialect import Row, Runner

_MAX_WAITING = 256
_numbers = count()


class _Compiled(NamedTuple):
    name: bytes
    sql: bytes
    parameters: list[str]


@cache
def _compile(sql: str) -> _Compiled:
    variable = re.compile(r"(?<!:):(\w+)")
    names = list(dict.fromkeys(variable.findall(sql)))
    numbered = variable.sub(lambda found: f"${names.index(found[1]) + 1}", sql)
    return _Compiled(f"foliot_{next(_numbers)}".encode(), numbered.encode(), names)


def _as_text(value: Any) -> bytes | None:
    if value is None:
        return None
    if isinstance(value, bytes):
        return b"\\x" + value.hex().encode()
    text = str(value)
    if "\0" in text:  # libpq would silently end the value there.
        raise psycopg.DataError("text for Postgres holds a NUL")
    return text.encode()


class Pipeline(Runner):
    """Belongs to one physical connection, as its prepared statements do."""

    def __init__(self, connection: psycopg.Connection) -> None:
        # psycopg drops every prepared statement at a rollback, if it has prepared any itself.
        connection.prepare_threshold = None
        self._link = connection.pgconn
        self._loader = Transformer(connection)
        self._prepared: set[bytes] = set()
        self._waiting: list[tuple[_Compiled, list[bytes | None]]] = []

    def send(self, sql: str, parameters: Mapping[str, Any]) -> None:
        if len(self._waiting) >= _MAX_WAITING:
            self.drain()
        compiled = _compile(sql)
        self._waiting.append(
            (compiled, [_as_text(parameters[name]) for name in compiled.parameters])
        )

    def fetch(self, sql: str, parameters: Mapping[str, Any]) -> list[Row]:
        self.send(sql, parameters)
        result = self._exchange()
        self._loader.set_pgresult(result)
        return self._loader.load_rows(0, result.ntuples, tuple)

    def drain(self) -> None:
        # After an error that its caller swallowed, Postgres answers COMMIT with a quiet rollback.
        if self._waiting and self._exchange().command_status == b"ROLLBACK":
            raise psycopg.InternalError("the transaction had failed, and was not committed")

    def discard(self) -> None:
        self._waiting.clear()

    def _exchange(self) -> PGresult:
        """Returns the last statement's result, or raises the first error."""
        link, batch, self._waiting = self._link, self._waiting, []
        # For each result to come, the statement that it prepares, if it does.
        expected: list[bytes | None] = []
        try:
            link.enter_pipeline_mode()
            for compiled, values in batch:
                if compiled.name not in self._prepared and compiled.name not in expected:
                    link.send_prepare(compiled.name, compiled.sql)
                    expected.append(compiled.name)
                link.send_query_prepared(compiled.name, values)
                expected.append(None)
            link.pipeline_sync()
            while link.flush():
                select([link.socket], [link.socket], [])
                link.consume_input()
            results = [self._next_result() for _ in expected]
            self._next_result()  # The sync.
            link.exit_pipeline_mode()
        except BaseException:
            link.finish()
            raise
        for name, result in zip(expected, results, strict=True):
            if result.status == ExecStatus.FATAL_ERROR:
                raise error_from_result(result)
            if name is not None:
                self._prepared.add(name)
        return results[-1]

    def _next_result(self) -> PGresult:
        link = self._link
        for _ in range(2):  # libpq puts one None between results.
            while link.is_busy():
                wait_read(link.socket)
                link.consume_input()
            if (result := link.get_result()) is not None:
                return result
        raise psycopg.OperationalError("the connection was lost")

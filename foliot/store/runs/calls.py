"""The calls of one step or item."""

from dataclasses import dataclass
from typing import Any, Literal

from foliot.store.db.dialect import Row
from foliot.store.db.text import escape, unescape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.calls import IS_OPEN, StepCall
from foliot.store.runs.records import Failure

CallKind = Literal["run", "sleep", "wait", "workflow", "links"]
CallStatus = Literal["waiting", "due", "completed", "failed", "abandoned"]


def key_of(name: str, n: int, kind: CallKind | None = None) -> str:
    """A `links` call shares its name and `n` with its wait."""
    return f"{name}:{n}:links" if kind == "links" else f"{name}:{n}"


@dataclass(slots=True)
class CallRecord:
    id: str
    name: str
    n: int
    kind: CallKind
    number: int
    """In the order in which the step's calls were first recorded, from 1."""
    status: CallStatus = "waiting"
    ended_number: int | None = None
    """In the order in which they completed or failed."""
    attempts: int = 0
    token: str | None = None
    """Of the task's attempt in which it last changed."""
    due_at: int | None = None
    """When it wakes, times out or is tried again. For a child: when it is to be started."""
    wait_id: str | None = None
    workflow: str | None = None
    child: str | None = None
    data_bytes: int = 0
    """Its data is its output or, until its child has started, the child's parameters."""
    started_at: int | None = None
    """None once a repair has said that it begins afresh."""
    ended_at: int | None = None
    signals: tuple[str, ...] = ()
    skip_reason: str | None = None
    failure: Failure | None = None

    @property
    def key(self) -> str:
        return key_of(self.name, self.n, self.kind)

    @property
    def is_open(self) -> bool:
        return self.status in ("waiting", "due")


_FIXED = ("call_id", "call_name", "n", "kind", "number")
_CHANGING = (
    *("status", "ended_number", "attempts", "token", "due_at", "wait_id", "workflow", "child"),
    *("data_bytes", "started_at", "ended_at", "signals", "skip_reason"),
    *("error_class", "error_message"),
)
_COLUMNS = ", ".join((*_FIXED, *_CHANGING))
_OF_STEP = "run_id = :run_id AND item = :item AND name = :name"


def _upsert(*changing: str) -> Statement:
    columns = ("run_id", "item", "name", "key", *_FIXED, *changing)
    return Statement(f"""
        INSERT INTO step_call ({", ".join(columns)})
        VALUES ({", ".join(f":{column}" for column in columns)})
        ON CONFLICT (run_id, item, name, key)
        DO UPDATE SET {", ".join(f"{column} = excluded.{column}" for column in changing)}
    """)


_SAVE = _upsert(*_CHANGING)
_SAVE_WITH_DATA = _upsert(*_CHANGING, "data")
_ONE = Statement(f"SELECT {_COLUMNS} FROM step_call WHERE {_OF_STEP} AND key = :key")
_DATA = Statement(f"SELECT data FROM step_call WHERE {_OF_STEP} AND key = :key")
_ALL = Statement(f"SELECT {_COLUMNS} FROM step_call WHERE {_OF_STEP}")
_ALL_WITH_DATA = Statement(f"SELECT {_COLUMNS}, data FROM step_call WHERE {_OF_STEP}")
_OPEN = Statement(f"{_ALL.sql} AND {IS_OPEN}")
_ENDED_AFTER = Statement(f"{_ALL_WITH_DATA.sql} AND ended_number > :after ORDER BY ended_number")
_ABANDON = Statement(f"""
    UPDATE step_call SET status = 'abandoned', ended_at = :now WHERE {_OF_STEP} AND {IS_OPEN}
    RETURNING child
""")
_DELETE_FROM = Statement(f"DELETE FROM step_call WHERE {_OF_STEP} AND number >= :number")
_WAITS = Statement(f"""
    SELECT started_at, item, number, key, wait_id FROM step_call
    WHERE run_id = :run_id AND name = :name AND {IS_OPEN}
      AND replace(signals, :signal, '') <> signals
""")
_COLUMN_FIELDS = [getattr(StepCall, column) for column in (*_FIXED, *_CHANGING)]


def _record(row: Row) -> CallRecord:
    call = CallRecord(*row[:16])
    call.signals = tuple(row[16].split()) if row[16] else ()
    call.skip_reason = unescape(row[17])
    call.failure = Failure(row[18], unescape(row[19])) if row[18] else None
    return call


class Calls:
    """It reads and writes at once. The caller holds the run's lock, or only reads."""

    def __init__(self, tx: Transaction, run_id: int, name: str, item: int) -> None:
        self._tx = tx
        self._of_step: dict[str, Any] = {"run_id": run_id, "name": name, "item": item}

    def get(self, key: str) -> CallRecord | None:
        return self.get_each([key])[0]

    def get_each(self, keys: list[str]) -> list[CallRecord | None]:
        found = self._tx.read_each(_ONE, [self._of_step | {"key": key} for key in keys])
        return [_record(rows[0]) if rows else None for rows in found]

    def data(self, call: CallRecord) -> str:
        text: str | None = self._tx.run(_DATA, key=call.key, **self._of_step)[0][0]
        return text or "null"

    def all(self) -> list[CallRecord]:
        return self._in_order(_ALL)

    def open(self) -> list[CallRecord]:
        return self._in_order(_OPEN)

    def all_with_data(self) -> list[tuple[CallRecord, str | None]]:
        return [(_record(row), row[-1]) for row in self._tx.run(_ALL_WITH_DATA, **self._of_step)]

    def ended_after(self, number: int) -> list[tuple[CallRecord, str | None]]:
        rows = self._tx.run(_ENDED_AFTER, after=number, **self._of_step)
        return [(_record(row), row[-1]) for row in rows]

    def page(self, after: int, limit: int) -> list[CallRecord]:
        query = self._select().where(StepCall.number > after).order_by(StepCall.number)
        return [_record(row) for row in self._tx.select(query.limit(limit).tuples())]

    def has_child(self, run_uuid: str, *, only_open: bool = False) -> bool:
        query = self._select().where(StepCall.child == run_uuid)
        query = query.where(StepCall.status == "waiting") if only_open else query
        return self._tx.first(query.tuples()) is not None

    def save(self, call: CallRecord, data: str | None = None) -> None:
        """Without `data`, what it had stays."""
        self._tx.weigh(data or "")
        self._tx.run(
            _SAVE if data is None else _SAVE_WITH_DATA,
            **self._of_step,
            key=call.key,
            call_id=call.id,
            call_name=call.name,
            n=call.n,
            kind=call.kind,
            number=call.number,
            status=call.status,
            ended_number=call.ended_number,
            attempts=call.attempts,
            token=call.token,
            due_at=call.due_at,
            wait_id=call.wait_id,
            workflow=call.workflow,
            child=call.child,
            data_bytes=call.data_bytes,
            started_at=call.started_at,
            ended_at=call.ended_at,
            # Spaces on both sides let a search match whole names.
            signals=f" {' '.join(call.signals)} " if call.signals else None,
            skip_reason=escape(call.skip_reason),
            error_class=call.failure and call.failure.error_class,
            error_message=call.failure and escape(call.failure.message),
            data=data,
        )

    def abandon_open(self) -> set[str]:
        """Returns the children that they had."""
        rows = self._tx.run(_ABANDON, now=self._tx.now, **self._of_step)
        return {child for (child,) in rows if child}

    def delete_from(self, number: int) -> None:
        self._tx.run(_DELETE_FROM, number=number, **self._of_step)

    def _in_order(self, statement: Statement) -> list[CallRecord]:
        calls = map(_record, self._tx.run(statement, **self._of_step))
        return sorted(calls, key=lambda call: call.number)

    def _select(self) -> Any:
        run_id, name, item = self._of_step.values()
        return StepCall.select(*_COLUMN_FIELDS).where(
            StepCall.run == run_id, StepCall.item == item, StepCall.name == name
        )


def waits_for(tx: Transaction, run_id: int, name: str, signal: str) -> list[Row]:
    """The open waits for a signal, of a step and its items. Each starts with when it began."""
    return tx.run(_WAITS, run_id=run_id, name=name, signal=f" {signal} ")

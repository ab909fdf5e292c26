"""A run's steps, with their tasks and outputs."""

from collections.abc import Iterator

from foliot.store.db.dialect import Row
from foliot.store.db.text import escape, unescape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.flow import key_turns, limits
from foliot.store.flow.due_work import line_text, read_line
from foliot.store.models.runs import Step
from foliot.store.runs.causes import cause_of
from foliot.store.runs.records import (
    WHOLE_STEP,
    CallCounts,
    Failure,
    ItemCounts,
    RunRecord,
    StepRecord,
    TaskRecord,
)

_STEP_COLUMNS = """
    s.name, s.item, s.status, s.open_dependencies, s.attempts, s.task_id, s.answer,
    s.skip_cause, s.skip_reason, s.output_bytes, s.started_at, s.ended_at,
    s.error_class, s.error_message, s.error_status, s.error_body, s.child, s.item_counts,
    s.call_counts, s.error_call, s.marks
"""
_TASK_COLUMNS = """
    t.phase, t.due_at, t.paused, t.holder, t.token, t.deadline, t.signals,
    nullif(t.limit_id, t.app_id), t.line, t.faults, t.reason, t.state_version
"""
_NO_TASK = (None,) * 12
_NO_FAILURE = (None,) * 6
_STEPS = f"""
    SELECT {_STEP_COLUMNS}, {_TASK_COLUMNS}
    FROM step s LEFT JOIN task t ON t.run_id = s.run_id AND t.item = s.item AND t.name = s.name
    WHERE s.run_id = :run_id AND s.item = :item
"""
_ALL = Statement(_STEPS)
_ONE = Statement(f"{_STEPS} AND s.name = :name")
# Not joined: a plan that Postgres made on empty tables would compare every item with every task.
_OF_STEP = "run_id = :run_id AND name = :name AND item >= :first"
_ITEM_TASKS = Statement(f"SELECT t.item, {_TASK_COLUMNS} FROM task t WHERE {_OF_STEP}")
_ITEMS = Statement(f"SELECT {_STEP_COLUMNS} FROM step s WHERE {_OF_STEP}")
_OPEN_ITEMS = Statement(f"{_ITEMS.sql} AND status IN ('waiting', 'running') ORDER BY item")
_RUN_OUTPUT = "#output"
"""A run's own output is kept among those of its steps, under a name that none can have."""

_ONE_ROW = "run_id = :run_id AND item = :item AND name = :name"


def _upsert(table: str, fixed: str, changing: str) -> Statement:
    columns = ["run_id", "item", "name", *fixed.split(), *changing.split()]
    return Statement(f"""
        INSERT INTO {table} ({", ".join(columns)})
        VALUES ({", ".join(f":{column}" for column in columns)})
        ON CONFLICT (run_id, item, name)
        DO UPDATE SET {", ".join(f"{column} = excluded.{column}" for column in changing.split())}
    """)


_SAVE_STEP = _upsert(
    "step",
    "",
    """status open_dependencies attempts task_id answer skip_cause skip_reason output_bytes
       started_at ended_at child item_counts call_counts marks
       error_class error_message error_cause error_status error_body error_call""",
)
_SAVE_TASK = _upsert(
    "task",
    "app_id workflow",
    """task_id phase reason line limit_id due_at paused failures faults holder token deadline
       signals state_version""",
)
_SAVE_OUTPUT = _upsert("step_output", "", "output")
_DELETE_STEP = Statement(f"DELETE FROM step WHERE {_ONE_ROW}")
_DELETE_TASK = Statement(f"DELETE FROM task WHERE {_ONE_ROW}")
_DELETE_OUTPUT = Statement(f"DELETE FROM step_output WHERE {_ONE_ROW}")
_OUTPUT = Statement(f"SELECT output FROM step_output WHERE {_ONE_ROW}")


def _record(row: Row) -> StepRecord:
    step = StepRecord(*row[:12])
    step.skip_reason = unescape(step.skip_reason)
    if row[12] is not None:
        step.failure = Failure(
            row[12], unescape(row[13]), row[14], unescape(row[15]), _call(row[19])
        )
    step.child = row[16]
    step.item_counts = ItemCounts(*_numbers(row[17])) if row[17] else None
    step.call_counts = CallCounts(*_numbers(row[18])) if row[18] else None
    marks = row[20]
    step.has_acted, step.undone, step.stays_skipped = marks & 1 > 0, marks & 2 > 0, marks & 4 > 0
    phase, due_at, paused, holder, token, deadline, signals, limit_id, line = row[21:30]
    if phase is not None:
        awaited = tuple(signals.split()) if signals else ()
        step.task = TaskRecord(
            phase,
            due_at,
            bool(paused),
            holder,
            token,
            deadline,
            awaited,
            limit_id,
            read_line(line).crowd,
            *row[30:],
        )
    return step


def _numbers(text: str) -> Iterator[int]:
    return (int(number, 16) for number in text.split())


def _hexadecimal(counts: ItemCounts | CallCounts) -> str:
    return " ".join(f"{getattr(counts, name):x}" for name in counts.__dataclass_fields__)


def _call(stored: str | None) -> tuple[str, int] | None:
    if stored is None:
        return None
    name, _, n = stored.rpartition(":")
    return name, int(n)


def load_all(tx: Transaction, run_id: int) -> list[StepRecord]:
    steps: list[StepRecord] | None = tx.read_ahead.get(run_id, {}).pop("steps", None)
    return load_each(tx, [run_id])[0] if steps is None else steps


def load_each(tx: Transaction, run_ids: list[int]) -> list[list[StepRecord]]:
    found = tx.read_each(_ALL, [{"run_id": run_id, "item": WHOLE_STEP} for run_id in run_ids])
    return [[_record(row) for row in rows] for rows in found]


def load(tx: Transaction, run_id: int, name: str, item: int) -> StepRecord | None:
    row = tx.one(_ONE, run_id=run_id, name=name, item=item)
    return _record(row) if row else None


def load_items(tx: Transaction, run_id: int, name: str, *, only_open: bool) -> list[StepRecord]:
    tasks = {row[0]: row[1:] for row in tx.run(_ITEM_TASKS, run_id=run_id, name=name, first=0)}
    statement, first = (_OPEN_ITEMS, min(tasks, default=0)) if only_open else (_ITEMS, 0)
    rows = tx.run(statement, run_id=run_id, name=name, first=first)
    return [_record(row + tasks.get(row[1], _NO_TASK)) for row in rows]


def with_task_id(tx: Transaction, run_id: int, task_id: str) -> tuple[str, int] | None:
    """Reads through the run's steps, so it is for tasks that have left the task table."""
    query = Step.select(Step.name, Step.item).where(
        Step.run == run_id, Step.task_id == escape(task_id)
    )
    found: tuple[str, int] | None = tx.first(query.tuples())
    return found


def load_output(tx: Transaction, run_id: int, step: StepRecord) -> str:
    output: str = tx.run(_OUTPUT, run_id=run_id, item=step.item, name=step.name)[0][0]
    return output


def load_outputs(tx: Transaction, run_id: int, names: list[str]) -> dict[str, str]:
    rows = tx.read_each(_OUTPUT, [{"run_id": run_id, "item": WHOLE_STEP, "name": n} for n in names])
    return {name: output for name, [(output,)] in zip(names, rows, strict=True)}


def save(tx: Transaction, run: RunRecord, step: StepRecord) -> None:
    row = (
        run.id,
        step.item,
        step.name,
        step.status,
        step.open_dependencies,
        step.attempts,
        step.task_id,
        step.answer,
        step.skip_cause,
        step.skip_reason and escape(step.skip_reason),
        step.output_bytes,
        step.started_at,
        step.ended_at,
        step.child,
        step.item_counts and _hexadecimal(step.item_counts),
        step.call_counts and _hexadecimal(step.call_counts),
        step.has_acted | step.undone << 1 | step.stays_skipped << 2,
    )
    tx.put(_SAVE_STEP, row + (_failure_columns(step.failure) if step.failure else _NO_FAILURE))


def _failure_columns(failure: Failure) -> Row:
    return (
        failure.error_class,
        escape(failure.message),
        cause_of(failure),
        failure.status,
        escape(failure.body),
        "{}:{}".format(*failure.call) if failure.call else None,
    )


def save_task(tx: Transaction, run: RunRecord, step: StepRecord) -> None:
    task = step.task
    if task is None:
        tx.put(_DELETE_TASK, (run.id, step.item, step.name))
        return
    pulled_step = step.name if task.phase == "pull" else ""
    limited_by = (task.limit_id or "") if task.phase in ("push", "pull") else ""
    line = line_text(run.app_id, run.workflow, pulled_step, task.crowd, limited_by)
    if limited_by and limits.is_keyed(limited_by) and not task.paused:
        key_turns.ensure(tx, limited_by, line, task.due_at or tx.now)
    row = (
        run.id,
        step.item,
        step.name,
        run.app_id,
        run.workflow,
        step.task_id,
        task.phase,
        task.reason,
        line,
        task.limit_id or run.app_id,
        task.due_at,
        task.paused,
        step.setbacks,
        task.faults,
        task.holder,
        task.token,
        task.deadline,
        # Spaces on both sides let a search match whole names.
        f" {' '.join(task.signals)} " if task.signals else None,
        task.state_version,
    )
    tx.put(_SAVE_TASK, row)


def save_output(tx: Transaction, run_id: int, step: StepRecord, output: str | None) -> None:
    if output is None:
        tx.put(_DELETE_OUTPUT, (run_id, step.item, step.name))
    else:
        tx.weigh(output)
        tx.put(_SAVE_OUTPUT, (run_id, step.item, step.name, output))


def delete(tx: Transaction, run_id: int, step: StepRecord) -> None:
    for statement in (_DELETE_STEP, _DELETE_TASK, _DELETE_OUTPUT):
        tx.run(statement, run_id=run_id, item=step.item, name=step.name)


def load_run_output(tx: Transaction, run_id: int) -> str | None:
    """None unless the run has completed, and its workflow has an `output`."""
    row = tx.one(_OUTPUT, run_id=run_id, item=WHOLE_STEP, name=_RUN_OUTPUT)
    return row[0] if row else None


def save_run_output(tx: Transaction, run_id: int, output: str | None) -> None:
    save_output(tx, run_id, StepRecord(_RUN_OUTPUT), output)

"""Reading and writing one run's own row."""

from collections.abc import Iterable

from msgspec.structs import astuple
from peewee import SQL

from foliot.store.db.dialect import Row
from foliot.store.db.text import digest, escape, unescape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.runs import Run
from foliot.store.runs.causes import cause_of
from foliot.store.runs.records import Failure, Parent, RunRecord

_COLUMNS = """
    r.id, r.uuid, r.app_id, r.workflow, r.version_id, r.status, r.created_at, r.ended_at,
    r.open_steps, r.last_event, r.state_version, r.error_class, r.error_step, r.error_message,
    r.place, r.root_id, r.parent_uuid, r.parent_step, r.parent_item, r.depth, r.ordinal,
    p.key, p.idempotency_key, p.params_length, r.state_bytes, r.scheduled_at, r.traceparent,
    r.undoing, r.reopened_at, r.revision
"""
# Long values are read only when they are needed. The parameters may hold the list of a `for_each`,
# which no item should have to read again, and a group of writes reads many runs at once.
_SELECT = f"""
    SELECT {_COLUMNS}, CASE WHEN r.state_bytes <= 32768 THEN p.state ELSE '' END,
           CASE WHEN p.params_length <= 8192 THEN p.params ELSE '' END
    FROM run r JOIN run_payload p ON p.run_id = r.id
"""
_BY_ID = Statement(f"{_SELECT} WHERE r.id = :id")
# Both rows are locked: after a wait, Postgres reads again only the rows that it locks. The weaker
# lock lets a descendant be inserted meanwhile.
_LOCK = Statement(f"{_SELECT} WHERE r.id = :id FOR NO KEY UPDATE")
_TRY_LOCK = Statement(f"{_SELECT} WHERE r.id = :id FOR NO KEY UPDATE SKIP LOCKED")
_LOCK_ALONE = Statement("SELECT uuid, revision FROM run WHERE id = :id FOR NO KEY UPDATE")
_PARAMS = Statement("SELECT params FROM run_payload WHERE run_id = :id")
_STATE = Statement("SELECT state FROM run_payload WHERE run_id = :id")
_NEWEST_WITH_KEY = Statement("""
    SELECT id FROM run WHERE key_digest = :digest AND app_id || '/' || workflow = :workflow
    ORDER BY created_at DESC, id DESC LIMIT 1
""")
# Given the app too, Postgres may plan on an empty table to read through all of that app's runs.
_ID_BY_UUID = Statement("SELECT id, app_id FROM run WHERE uuid = :uuid")
_BY_IDEMPOTENCY_KEY = Statement(f"""{_SELECT}
    WHERE r.app_id = :app_id AND r.workflow = :workflow AND r.idempotency_digest = :digest
""")
# Columns in groups, whose values the functions below give in the same order.
_PROGRESS = """
    version_id open_steps last_event state_version state_bytes place undoing
    error_step error_class error_message error_cause
"""
_STATUS = "status ended_at reopened_at"
_ORIGIN = """
    uuid app_id workflow key_digest idempotency_digest created_at scheduled_at traceparent
    root_id parent_uuid parent_step parent_item depth ordinal
"""
_ALL = f"{_PROGRESS} {_STATUS} {_ORIGIN}".split()
_NO_FAILURE = (None,) * 3
_NO_PARENT = (None,) * 6
_INSERT = Statement(f"""
    INSERT INTO run ({", ".join(_ALL)})
    VALUES (:{", :".join(_ALL)})
    ON CONFLICT (app_id, workflow, idempotency_digest) WHERE idempotency_digest IS NOT NULL
    DO NOTHING RETURNING id
""")
_INSERT_PAYLOAD = Statement("""
    INSERT INTO run_payload (run_id, key, idempotency_key, params_length, params, state)
    VALUES (:run_id, :key, :idempotency_key, :params_length, :params, :state)
""")


def _update(columns: str) -> Statement:
    changes = ", ".join(f"{column} = :{column}" for column in columns.split())
    return Statement(f"UPDATE run SET {changes}, revision = revision + 1 WHERE id = :id")


# Naming an indexed column makes SQLite rewrite its index entries, even with the same value.
_UPDATE_PROGRESS = _update(_PROGRESS)
_UPDATE_STATUS = _update(f"{_PROGRESS} {_STATUS}")
_UPDATE_STATE = Statement("UPDATE run_payload SET state = :state WHERE run_id = :id")


def _record(row: Row | None) -> RunRecord | None:
    if row is None:
        return None
    return RunRecord(
        id=row[0],
        uuid=row[1],
        app_id=row[2],
        workflow=row[3],
        version_id=row[4],
        status=row[5],
        created_at=row[6],
        ended_at=row[7],
        open_steps=row[8],
        last_event=row[9],
        state_version=row[10],
        failure=Failure(row[11], unescape(row[13])) if row[11] else None,
        failed_step=row[12],
        place=row[14],
        parent=None if row[15] is None else Parent(*row[15:21]),
        key=unescape(row[21]),
        idempotency_key=unescape(row[22]),
        params_bytes=row[23],
        state_bytes=row[24],
        scheduled_at=row[25],
        traceparent=row[26],
        undoing=row[27],
        reopened_at=row[28],
        revision=row[29],
        state=row[-2],
        params=row[-1],
    )


def _progress(run: RunRecord) -> Row:
    failure = run.failure
    return (
        run.version_id,
        run.open_steps,
        run.last_event,
        run.state_version,
        run.state_bytes,
        run.place,
        run.undoing,
        run.failed_step,
    ) + (
        (failure.error_class, escape(failure.message), cause_of(failure))
        if failure
        else _NO_FAILURE
    )


def _status(run: RunRecord) -> Row:
    return run.status, run.ended_at, run.reopened_at


def get(tx: Transaction, run_id: int) -> RunRecord | None:
    return _record(tx.one(_BY_ID, id=run_id))


def lock(tx: Transaction, run_id: int, *, wait: bool = True) -> RunRecord | None:
    """Whoever changes a run, or any row of it, holds this lock."""
    record: RunRecord | None = tx.read_ahead.get(run_id, {}).pop("record", None)
    if record is not None:
        return record
    tx.read_ahead.pop(run_id, None)  # The run may have been changed since.
    return _record(tx.one(_LOCK if wait else _TRY_LOCK, id=run_id))


def lock_each(tx: Transaction, run_ids: Iterable[int]) -> list[RunRecord]:
    """With one round trip. It leaves out those that another process has."""
    found = tx.read_each(_TRY_LOCK, [{"id": run_id} for run_id in run_ids])
    return [record for rows in found if rows and (record := _record(rows[0]))]


def lock_revisions(tx: Transaction, run_ids: Iterable[int]) -> list[Row | None]:
    """Lock them in this order, and read only the uuid and the revision of each."""
    found = tx.read_each(_LOCK_ALONE, [{"id": run_id} for run_id in run_ids])
    return [rows[0] if rows else None for rows in found]


def params_of(tx: Transaction, run: RunRecord) -> str:
    run.params = run.params or tx.run(_PARAMS, id=run.id)[0][0]
    return run.params


def state_of(tx: Transaction, run: RunRecord) -> str:
    run.state = run.state or tx.run(_STATE, id=run.id)[0][0]
    return run.state


def newest_with_key(tx: Transaction, app_id: str, workflow: str, key: str) -> int | None:
    row = tx.one(_NEWEST_WITH_KEY, digest=digest(key), workflow=f"{app_id}/{workflow}")
    return row[0] if row else None


def find_id(tx: Transaction, app_id: str, uuid: str) -> int | None:
    row = tx.one(_ID_BY_UUID, uuid=escape(uuid))
    return row[0] if row and row[1] == app_id else None


def with_idempotency_key(tx: Transaction, app_id: str, workflow: str, key: str) -> RunRecord | None:
    row = tx.one(_BY_IDEMPOTENCY_KEY, app_id=app_id, workflow=workflow, digest=digest(key))
    return _record(row)


def insert(tx: Transaction, run: RunRecord) -> bool:
    """Store the run and give it its `id`. False if another has its idempotency key."""
    origin = (
        run.uuid,
        run.app_id,
        run.workflow,
        None if run.key is None else digest(run.key),
        None if run.idempotency_key is None else digest(run.idempotency_key),
        run.created_at,
        run.scheduled_at,
        run.traceparent,
    )
    parent = astuple(run.parent) if run.parent else _NO_PARENT
    run_id = tx.insert(_INSERT, _progress(run) + _status(run) + origin + parent)
    if run_id is None:
        return False
    run.id = run_id
    tx.weigh(run.params)
    keys = escape(run.key), escape(run.idempotency_key)
    tx.put(_INSERT_PAYLOAD, (run.id, *keys, run.params_bytes, run.params, run.state))
    return True


def update(tx: Transaction, run: RunRecord, *, status_changed: bool) -> None:
    run.revision += 1
    if status_changed:
        tx.put(_UPDATE_STATUS, (*_progress(run), *_status(run), run.id))
    else:
        tx.put(_UPDATE_PROGRESS, (*_progress(run), run.id))


def update_state(tx: Transaction, run: RunRecord) -> None:
    tx.weigh(run.state)
    tx.run(_UPDATE_STATE, id=run.id, state=run.state)


def running_among(tx: Transaction, run_ids: list[int]) -> set[int]:
    # Written out, because the query builder takes longer over each value than the database does.
    listed = SQL(f"({', '.join(f'{run_id:d}' for run_id in run_ids)})")
    query = Run.select(Run.id).where(Run.id.in_(listed), Run.status.concat("") == "running")
    return {row[0] for row in tx.select(query.tuples())}

"""Schedules, when each next starts a run, and the ticks that they skipped."""

from typing import Any

from peewee import SQL, Database, Value

from foliot.store.db.text import escape, unescape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.flow import IS_SKIPPING, Schedule
from foliot.store.models.workflows import WorkflowVersion

OF_A_FILE = "workflow:"
"""How the id of the schedule in a workflow file begins. The workflow's id follows."""

_TICK_COLUMNS = "workflow version_id cron timezone overlap next_at last_run params"
_LOCK_IF_DUE = Statement(f"""
    SELECT {", ".join(_TICK_COLUMNS.split())} FROM schedule
    WHERE app_id = :app_id AND id = :id AND next_at + 0 <= :now FOR UPDATE SKIP LOCKED
""")
_STARTED = Statement("""
    UPDATE schedule SET next_at = :next_at, planned_at = :now, version_id = :version_id,
        last_run = :run, skipped_in_a_row = 0, skipped_at = NULL, skip_cause = NULL,
        skip_message = NULL
    WHERE app_id = :app_id AND id = :id
""")
_SKIPPED = Statement("""
    UPDATE schedule SET next_at = :next_at, planned_at = :now, skipped_ticks = skipped_ticks + 1,
        skipped_in_a_row = skipped_in_a_row + 1, skipped_at = :now, skip_cause = :cause,
        skip_message = :message
    WHERE app_id = :app_id AND id = :id
""")
_PLANNED_AFTER = Statement("""
    SELECT app_id, id FROM schedule WHERE planned_at > :moment
    ORDER BY planned_at LIMIT :limit FOR UPDATE SKIP LOCKED
""")


def _of(app_id: str, schedule_id: str) -> Any:
    return (Schedule.app_id == app_id) & (Schedule.id == escape(schedule_id))


def get(tx: Transaction, app_id: str, schedule_id: str, *, lock: bool = False) -> Schedule | None:
    return tx.get(Schedule, _of(app_id, schedule_id), lock=lock)


def page(
    tx: Transaction, app_id: str, workflow: str | None, *, after: str, limit: int
) -> list[Schedule]:
    query = Schedule.select().where(Schedule.app_id == app_id, Schedule.id > after)
    if workflow is not None:
        query = query.where(Schedule.workflow == escape(workflow))
    return tx.select(query.order_by(Schedule.id).limit(limit))


def skipping(tx: Transaction, app_id: str, limit: int) -> list[Schedule]:
    """Those whose last tick was skipped, the latest first. They come without their parameters."""
    columns = [field for field in Schedule._meta.sorted_fields if field is not Schedule.params]
    query = Schedule.select(*columns).where(Schedule.app_id == app_id, SQL(IS_SKIPPING))
    return tx.select(query.order_by(Schedule.skipped_at.desc()).limit(limit))


def add(tx: Transaction, app_id: str, schedule_id: str, **values: Any) -> None:
    counts = {"skipped_ticks": 0, "skipped_in_a_row": 0}
    tx.change(Schedule.insert(app_id=app_id, id=schedule_id, **counts | values))


def update(tx: Transaction, schedule: Schedule, **values: Any) -> None:
    tx.change(Schedule.update(**values).where(_of(schedule.app_id, schedule.id)))


def remove(tx: Transaction, app_id: str, schedule_id: str) -> bool:
    return tx.change(Schedule.delete().where(_of(app_id, schedule_id))) > 0


def lock_if_due(tx: Transaction, app_id: str, schedule_id: str) -> Schedule | None:
    """With only the columns that a tick needs."""
    row = tx.one(_LOCK_IF_DUE, app_id=app_id, id=schedule_id, now=tx.now)
    if row is None:
        return None
    values = dict(zip(_TICK_COLUMNS.split(), row, strict=True))
    return Schedule(app_id=app_id, id=schedule_id, **values | {"cron": unescape(values["cron"])})


def note_start(
    tx: Transaction, schedule: Schedule, next_at: int | None, run: str, version_id: int
) -> None:
    which = {"app_id": schedule.app_id, "id": schedule.id}
    tx.run(_STARTED, **which, now=tx.now, next_at=next_at, run=run, version_id=version_id)


def note_skip(
    tx: Transaction, schedule: Schedule, next_at: int | None, cause: str, message: str
) -> None:
    which = {"app_id": schedule.app_id, "id": schedule.id}
    tx.run(_SKIPPED, **which, now=tx.now, next_at=next_at, cause=cause, message=escape(message))


def lock_planned_after(tx: Transaction, moment: int, limit: int) -> list[tuple[str, str]]:
    """The app and the id of each."""
    return [(row[0], row[1]) for row in tx.run(_PLANNED_AFTER, moment=moment, limit=limit)]


def ticking_from(db: Database, actor: str) -> list[tuple[str, str]]:
    """The app and the id of each workflow that `actor` registered, and whose own schedule is on."""
    query = (
        Schedule.select(Schedule.app_id, Schedule.workflow)
        .join(WorkflowVersion, on=WorkflowVersion.id == Schedule.version_id)
        .where(Schedule.id == Value(OF_A_FILE).concat(Schedule.workflow), ~Schedule.paused)
        .where(WorkflowVersion.created_by == actor)
        .order_by(Schedule.app_id, Schedule.workflow)
        .tuples()
    )
    return list(query.execute(db))

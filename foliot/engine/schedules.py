"""Schedules: each tick starts one run, whichever process sees it first."""

from foliot.common import jsontext
from foliot.common.clock import format_time
from foliot.engine.core import Engine, NewRun, key_in
from foliot.store.db.transaction import Transaction
from foliot.store.flow import schedules
from foliot.store.models.flow import Schedule
from foliot.store.runs import runs

SCHEDULE_ACTOR = "trigger:schedule"


def fire(engine: Engine, tx: Transaction, row: Schedule) -> None:
    """`row` is locked, and due."""
    version = engine.catalog.version(tx, row.version_id)
    schedule = version.workflow.schedule
    assert schedule is not None
    last_run = row.last_run
    if schedule.overlap == "allow" or not _is_running(tx, row.app_id, last_run):
        # After downtime this is the latest of the ticks that were missed.
        tick = schedule.latest_until(tx.now)
        key = f"schedule:{format_time(tick)}"
        # A file whose schedule does not fit its schema is refused when it is loaded.
        params = dict(schedule.params)
        new = NewRun(
            version,
            jsontext.dump(params),
            key_in(version, params),
            key,
            SCHEDULE_ACTOR,
            scheduled_at=tick,
        )
        last_run = engine.start(tx, new)[0].uuid
    schedules.update(tx, row, next_at=schedule.next_after(tx.now), last_run=last_run)


def _is_running(tx: Transaction, app_id: str, run_uuid: str | None) -> bool:
    run_id = runs.find_id(tx, app_id, run_uuid) if run_uuid else None
    record = runs.get(tx, run_id) if run_id else None
    return record is not None and record.status == "running"

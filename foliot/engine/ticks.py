"""Schedules: each tick starts one run, whichever process sees it first."""

import logging
from functools import partial

from foliot.clock import MINUTE, format_time
from foliot.engine.core import Engine, prepare_run
from foliot.store import runs, schedules
from foliot.store.models.flow import Schedule
from foliot.store.transaction import Transaction

log = logging.getLogger(__name__)

SCHEDULE_ACTOR = "trigger:schedule"


def fire_due(engine: Engine, tx: Transaction, limit: int) -> int:
    next_at = schedules.next_tick(tx)
    due = schedules.lock_due(tx, limit) if next_at is not None and next_at <= tx.now else []
    for row in due:
        try:
            with tx.savepoint():
                _fire(engine, tx, row)
        except Exception as error:
            if tx.is_passing(error):
                raise
            message = f"the schedule of workflow '{row.workflow}' of app '{row.app_id}' failed"
            tx.on_commit(partial(log.error, message, exc_info=error))
            schedules.update(tx, row, next_at=tx.now + MINUTE)
    return len(due)


def _fire(engine: Engine, tx: Transaction, row: Schedule) -> None:
    version = engine.catalog.version(tx, row.version_id)
    schedule = version.workflow.schedule
    assert schedule is not None
    last_run = row.last_run
    if schedule.overlap == "allow" or not _is_running(tx, row.app_id, last_run):
        # After downtime this is the latest of the ticks that were missed.
        key = f"schedule:{format_time(schedule.latest_until(tx.now))}"
        new = prepare_run(version, dict(schedule.params), key, SCHEDULE_ACTOR)
        last_run = engine.start(tx, new)[0].uuid
    schedules.update(tx, row, next_at=schedule.next_after(tx.now), last_run=last_run)


def _is_running(tx: Transaction, app_id: str, run_uuid: str | None) -> bool:
    run_id = runs.find_id(tx, app_id, run_uuid) if run_uuid else None
    record = runs.get(tx, run_id) if run_id else None
    return record is not None and record.status == "running"

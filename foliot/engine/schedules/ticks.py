"""A tick starts one run, whichever process sees it first, or says why it does not."""

import logging
from functools import partial
from typing import Literal

from foliot.common import jsontext
from foliot.common.clock import format_time
from foliot.engine.catalog import Version
from foliot.engine.core import Engine, NewRun, invalid_params, key_in
from foliot.engine.schedules.planning import times_of
from foliot.errors import NotFound
from foliot.store.db.transaction import Transaction
from foliot.store.flow import schedules
from foliot.store.models.flow import Schedule
from foliot.store.runs import runs

log = logging.getLogger(__name__)

SCHEDULE_ACTOR = "trigger:schedule"
SkipCause = Literal["overlap", "already_ran", "workflow_not_found", "params_invalid"]
_MAX_MESSAGE = 500


class _Skipped(Exception):
    def __init__(self, cause: SkipCause, message: str) -> None:
        self.cause, self.message = cause, message[:_MAX_MESSAGE]


def fire(engine: Engine, tx: Transaction, row: Schedule) -> None:
    """`row` is locked, and due. Raises `Unchecked`, before it has written anything."""
    assert row.next_at is not None
    times = times_of(row)
    tick, next_at = times.latest_until(tx.now), times.next_after(tx.now)
    try:
        schedules.note_start(tx, row, next_at, *_start(engine, tx, row, tick))
    except _Skipped as skip:
        schedules.note_skip(tx, row, next_at, skip.cause, skip.message)
        # The message may quote the parameters, so the log gets only the cause.
        _warn(tx, row, f"skipped its tick of {format_time(tick)} ({skip.cause})")
    if tick > row.next_at:
        span = f"from {format_time(row.next_at)} until before {format_time(tick)}"
        _warn(tx, row, f"missed its ticks {span}: no server ran, or the clock has jumped ahead")


def _start(engine: Engine, tx: Transaction, row: Schedule, tick: int) -> tuple[str, int]:
    """Returns the ids of the run and of its version."""
    if row.overlap == "skip" and _is_running(tx, row.app_id, row.last_run):
        raise _Skipped("overlap", f"its last run, {row.last_run}, is still running")
    version = _fitting_version(engine, tx, row)
    own_id = "" if row.id.startswith(schedules.OF_A_FILE) else f"{row.id}:"
    run, is_new = engine.start(
        tx,
        NewRun(
            version,
            row.params,
            key_in(version, jsontext.load(row.params)),
            f"schedule:{own_id}{format_time(tick)}",
            SCHEDULE_ACTOR,
            scheduled_at=tick,
        ),
    )
    if not is_new:
        cause = "as happens when the clock has gone back"
        raise _Skipped("already_ran", f"the tick has a run already, {run.uuid}, {cause}")
    return run.uuid, version.id


def _fitting_version(engine: Engine, tx: Transaction, row: Schedule) -> Version:
    try:
        latest = engine.catalog.latest(tx, row.app_id, row.workflow)
    except NotFound:
        raise _Skipped("workflow_not_found", "its workflow has been deleted") from None
    checked = engine.catalog.version(tx, row.version_id)
    old, new = (each.workflow.params_schema for each in (checked, latest))
    is_known_to_fit = new is None or (old is not None and old.text == new.text)
    if not is_known_to_fit and (problem := engine.checks.problem(latest, row.params)):
        raise _Skipped("params_invalid", invalid_params(latest, problem).message)
    return latest


def _is_running(tx: Transaction, app_id: str, run_uuid: str | None) -> bool:
    run_id = runs.find_id(tx, app_id, run_uuid) if run_uuid else None
    record = runs.get(tx, run_id) if run_id else None
    return record is not None and record.status == "running"


def _warn(tx: Transaction, row: Schedule, what: str) -> None:
    about = {"app": row.app_id, "workflow": row.workflow}
    tx.on_commit(partial(log.warning, "schedule '%s' %s", row.id, what, extra=about))

"""Making, changing and pausing schedules, and working out when each ticks next."""

import logging
from functools import partial

from foliot.common import jsontext
from foliot.common.clock import MINUTE, format_time
from foliot.store.db.transaction import Transaction
from foliot.store.flow import schedules
from foliot.store.models.flow import Schedule as Row
from foliot.workflows.model.schedules import Schedule
from foliot.workflows.model.workflow import Workflow

log = logging.getLogger(__name__)

_CLOCK_SLACK = MINUTE
"""A clock that goes back by less shows no tick that the schedule has not had."""
_AT_A_TIME = 50
_NOT_SKIPPING = {
    "skipped_in_a_row": 0,
    "skipped_at": None,
    "skip_cause": None,
    "skip_message": None,
}


def times_of(row: Row) -> Schedule:
    return Schedule(row.cron, row.timezone)


def put(
    tx: Transaction,
    app_id: str,
    schedule_id: str,
    rule: Schedule,
    workflow: str,
    version_id: int,
    *,
    paused: bool | None,
) -> bool:
    """Returns whether it is new. The parameters fit that version. None leaves `paused` as it is."""
    tx.lock(f"schedule {app_id} {schedule_id}")
    row = schedules.get(tx, app_id, schedule_id, lock=True)
    paused = bool(row and row.paused) if paused is None else paused
    values = {
        "workflow": workflow,
        "version_id": version_id,
        "cron": rule.cron,
        "timezone": rule.timezone,
        "overlap": rule.overlap,
        "params": jsontext.dump(rule.params),
    }
    if row is None:
        schedules.add(tx, app_id, schedule_id, **values, **_plan(tx, rule, paused=paused))
        return True
    # Otherwise its next tick stands, even one that was missed while the server was down.
    if (row.cron, row.timezone, row.paused) != (rule.cron, rule.timezone, paused):
        values |= _plan(tx, rule, paused=paused)
    schedules.update(tx, row, **values)
    return False


def set_paused(tx: Transaction, row: Row, *, paused: bool) -> None:
    """`row` is locked. The ticks of a pause are not made up for."""
    if row.paused != paused:
        schedules.update(tx, row, **_plan(tx, times_of(row), paused=paused))


def follow_file(tx: Transaction, app_id: str, workflow: Workflow, version_id: int) -> None:
    """Give a workflow the schedule of this version, which has just become its latest."""
    schedule_id = schedules.OF_A_FILE + workflow.id
    if workflow.schedule is None:
        schedules.remove(tx, app_id, schedule_id)
    else:
        put(tx, app_id, schedule_id, workflow.schedule, workflow.id, version_id, paused=None)


def follow_clock_back(tx: Transaction) -> bool:
    """Plan again some that would wait for the clock to return. False if there are none."""
    moments = []
    for app_id, schedule_id in schedules.lock_planned_after(tx, tx.now + _CLOCK_SLACK, _AT_A_TIME):
        row = schedules.get(tx, app_id, schedule_id)
        assert row is not None
        next_at = None if row.paused else times_of(row).next_after(tx.now)
        schedules.update(tx, row, next_at=next_at, planned_at=tx.now)
        moments.append(row.planned_at)
        if tx.is_turn_over:
            break
    if moments:
        message = "the clock has gone back from %s to %s: %d schedule(s) planned again from now"
        times = format_time(max(moments)), format_time(tx.now)
        tx.on_commit(partial(log.warning, message, *times, len(moments)))
    return bool(moments)


def _plan(tx: Transaction, rule: Schedule, *, paused: bool) -> dict[str, object]:
    next_at = None if paused else rule.next_after(tx.now)
    plan = {"paused": paused, "next_at": next_at, "planned_at": tx.now}
    return {**plan, **(_NOT_SKIPPING if paused else {})}

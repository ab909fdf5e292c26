"""A backlog of timers."""

import time

from bench.neighbours.runs import expect_none, start_many
from bench.neighbours.stage import running
from foliot.common.clock import DAY, SECOND, format_time, system_clock

_SAMPLE = 100
_STEPS = {"nap": {"sleep": {"until": "params.at"}}, "quick": {"depends_on": ["nap"]}}


def all_due(stage, count):
    """COUNT runs wake from a sleep at the same moment, and each pushes a step."""
    app = stage.new_app()
    app.register(_STEPS)
    due_at = system_clock() + round(2 * count * _milliseconds_to_start(stage)) + SECOND
    start_many(app, count, {"at": format_time(due_at)})
    assert running(app) == count and system_clock() < due_at, "the set-up outlasted the sleeps"
    time.sleep(max(0, due_at - system_clock()) / SECOND)
    with stage.measured():
        stage.wait_until_idle(app)
    runs = app.items("/runs?status=completed&limit=500")
    expect_none(app, "failed,cancelled")
    assert len(runs) == count
    assert min(run["steps"]["nap"]["endedAt"] for run in runs) >= format_time(due_at), "woke early"


def _milliseconds_to_start(stage):
    """For one run. The sleeps' end has to be chosen before the first of them is started."""
    app = stage.new_app()
    app.register(_STEPS)
    started = system_clock()
    start_many(app, _SAMPLE, {"at": format_time(started + DAY)})
    return (system_clock() - started) / _SAMPLE

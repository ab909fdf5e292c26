"""Slow handlers that hold the slots for pushes."""

import time

from bench.neighbours.runs import completed, expect_value, fan_out, numbers
from bench.neighbours.stage import running

_GAP_SECONDS = 0.2


def same_app(stage, count):
    """13 fan-outs of COUNT one-second items, and one-step runs of the same app."""
    app, waits = stage.new_app(), []
    app.register({"second": fan_out()})  # At ten items each, 13 want more than an app's slots.
    app.register({"quick": None}, workflow="small")
    with stage.measured():
        run_ids = [app.start(numbers(count)) for _ in range(13)]
        while not waits or running(app):
            time.sleep(_GAP_SECONDS)
            waits.append(_seconds_for_small_run(app))
            stage.outcome.figures["same app's run, worst, s"] = max(waits), 2
    for run_id in run_ids:
        expect_value(app, completed(app, run_id), "steps.second.output", list(range(count)))


def _seconds_for_small_run(app):
    started, run_id = time.perf_counter(), app.start(workflow="small")
    while (run := app.get(f"/runs/{run_id}?waitSeconds=30").expect(200))["status"] == "running":
        pass
    assert run["status"] == "completed", run["error"]
    return time.perf_counter() - started


def nine_apps(stage, count):
    """Nine apps of one workspace each have COUNT five-second items to push."""
    workspace, run_ids = stage.new_workspace(), []
    apps = [stage.new_app(workspace) for _ in range(9)]
    for app in apps:
        app.register({"hold": fan_out(max_parallel=count)})
    with stage.measured():
        # One after another, so that each takes all it may of what those before it have left.
        for app in apps:
            run_ids.append(app.start(numbers(count)))
            time.sleep(_GAP_SECONDS)
        stage.wait_until_idle(*apps)
    for app, run_id in zip(apps, run_ids, strict=True):
        expect_value(app, completed(app, run_id), "steps.hold.output", list(range(count)))

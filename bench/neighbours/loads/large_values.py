"""Outputs and states near their limit of 1 MiB."""

from bench.neighbours.answers import large_state, megabyte_text
from bench.neighbours.runs import completed, expect_value, fan_out, numbers, start_many


def megabyte_steps(count):
    return {f"megabyte_{number}": None for number in range(count)}


def read_outputs(stage, count):
    """A run makes COUNT outputs of 1 MB, and is then listed and read to the last value."""
    app, steps = stage.new_app(), megabyte_steps(count)
    app.register(steps)
    with stage.measured():
        run_id = app.start()
        stage.wait_until_idle(app)
        page = stage.api.get("/runs?workflow=flow")  # Or the probe's runs would fill the page.
        stage.outcome.figures["reply to GET /runs, MB"] = len(page.body) / 1e6, None
        assert [run["id"] for run in page.expect(200)["items"]] == [run_id]
        run = completed(app, run_id)
        for step in steps:
            expect_value(app, run, f"steps.{step}.output", megabyte_text(step))


def patch_state(stage, count):
    """COUNT items each patch one key of a state of 950 KB."""
    app = stage.new_app()
    app.register({"fill": None, "patch": fan_out(depends_on=["fill"], max_parallel=count)})
    with stage.measured():
        run_id = app.start(numbers(count))
        stage.wait_until_idle(app)
    patches = {f"item_{index}": index for index in range(count)}
    expect_value(app, completed(app, run_id), "state", large_state() | patches)


def full_answers(stage, count):
    """COUNT pushes are answered together, each with 1 MB of output and 1 MB of state."""
    app = stage.new_app()
    app.register({"full": None})
    app.post("/workflows/flow/steps/full/pause").expect(200)
    run_ids = start_many(app, count)
    with stage.measured():
        app.post("/workflows/flow/steps/full/resume").expect(200)
        stage.wait_until_idle(app)
    for run_id in run_ids:
        run = completed(app, run_id)
        expect_value(app, run, "steps.full.output", megabyte_text("output"))
        expect_value(app, run, "state", {"text": megabyte_text("state")})

"""Fan-outs whose items are many, large, or slow to start."""

from bench.neighbours.answers import compact, emoji_text
from bench.neighbours.runs import completed, expect_value, fan_out, numbers, value

_WIDTH = 100


def large_inputs(stage, count):
    """COUNT outputs of 15 KB with an emoji are the input of 100 items at once."""
    app = stage.new_app()
    weigh = {"depends_on": ["emoji"], "for_each": "params.readers", "max_parallel": _WIDTH}
    app.register({"emoji": fan_out(max_parallel=_WIDTH), "weigh": weigh})
    with stage.measured():
        run_id = app.start(numbers(count) | {"readers": list(range(_WIDTH))})
        stage.wait_until_idle(app)
    run, outputs = completed(app, run_id), [emoji_text(index) for index in range(count)]
    expect_value(app, run, "steps.emoji.output", outputs)
    task_sizes = value(app, run, "steps.weigh.output")
    assert len(task_sizes) == _WIDTH
    assert min(task_sizes) > len(compact(outputs)), "a task lacked some of its input"


def quick_items(stage, count):
    """One fan-out of COUNT quick items, all open at once."""
    app = stage.new_app()
    app.register({"quick": fan_out(max_parallel=count)})
    with stage.measured():
        run_id = app.start(numbers(count))
        stage.wait_until_idle(app)
    expect_value(app, completed(app, run_id), "steps.quick.output", list(range(count)))


def slow_schema(stage, count):
    """COUNT children, each with 40,000 large integers to check for uniqueItems."""
    app = stage.new_app()
    schema = {"properties": {"ids": {"uniqueItems": True}}}
    app.register({"quick": None}, workflow="child", params_schema=schema)
    child = {"id": "child", "params_map": {"ids": "params.ids"}}
    app.register({"each": fan_out(workflow=child, max_parallel=count)})
    # As floats these are all equal, so hashing cannot tell them apart.
    params = numbers(count) | {"ids": [2**70 + number for number in range(40_000)]}
    with stage.measured():
        run_id = app.start(params)
        stage.wait_until_idle(app)
    items = app.items(f"/runs/{run_id}/steps/each/items")
    assert len(items) == count
    # The integers do differ, so the one right refusal is for the time that the check takes.
    for item in items:
        if item["status"] != "completed":
            assert "to check against params_schema" in item["error"]["message"], item["error"]

"""Starting many runs, and reading runs whose view may leave large values out."""

from concurrent.futures import ThreadPoolExecutor

_STARTERS = 16


def start_many(app, count, params=None, workflow="flow"):
    with ThreadPoolExecutor(_STARTERS) as threads:
        return list(threads.map(lambda _: app.start(params, workflow), range(count)))


def numbers(count):
    """Parameters for a step made by `fan_out`."""
    return {"items": list(range(count))}


def fan_out(**more):
    return {"for_each": "params.items", **more}


def value(app, run, path):
    """At a path such as `steps.a.output`: from the view, or fetched if that leaves it out."""
    source, *within = path.split(".")
    if source == "steps" and run["steps"][within[0]].get("outputOmitted"):
        return app.get(f"/runs/{run['id']}/steps/{within[0]}/output").expect(200)["output"]
    found = run
    for key in path.split("."):
        found = found[key]
    return found


def completed(app, run_id):
    run = app.run(run_id)
    assert run["status"] == "completed", f"a run is {run['status']}: {run['error']}"
    return run


def expect_value(app, run, path, expected):
    assert value(app, run, path) == expected, f"{path} is wrong"


def expect_none(app, statuses):
    found = app.get(f"/runs?status={statuses}&limit=1").expect(200)["items"]
    assert not found, f"a run is {found[0]['status']}: {found[0]['error']}"

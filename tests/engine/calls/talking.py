"""A handler's side of the calls protocol, with no SDK."""


def call(name, n=1, **members):
    return {"name": name, "n": n, **members}


def hand_back(local, task, *calls):
    local.complete(task, calls=list(calls), resume=True)


def record(app, task, *calls):
    return app.answer(task, "calls", calls=list(calls))


def seen(task):
    return [(each["name"], each["n"], each["status"], each["output"]) for each in task["calls"]]


def listed(app, run_id, step="f", query=""):
    calls = app.items(f"/runs/{run_id}/steps/{step}/calls?limit=2{query}")
    return [(each["name"], each["status"]) for each in calls]


def signal(app, run_id, name, status=202, **body):
    return app.post(f"/runs/{run_id}/signals/{name}", body).expect(status)

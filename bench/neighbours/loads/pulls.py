"""Workers that pull their tasks."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

from bench.neighbours.answers import compact
from bench.neighbours.runs import completed, expect_value, fan_out, numbers
from bench.neighbours.stage import running
from bench.usage import cpu_seconds

_WORKERS = 4
_POLLS_PER_APP = 50
"""Few, because no app or workspace may hold more long polls than it leaves free."""
_PROBED_SECONDS = 5
_IDLE_SECONDS = 10


def large_claims(stage, count):
    """Four workers ask for 100 tasks at a time, of COUNT that each have an input of 1 MB."""
    app = stage.new_app()
    work = fan_out(depends_on=["megabyte"], dispatch="pull", max_parallel=count)
    app.register({"megabyte": None, "work": work})

    def pull(_):
        while (tasks := app.claim(max=100)) or running(app):
            if tasks:
                _complete(app, tasks)
            else:
                time.sleep(0.1)

    with stage.measured(), ThreadPoolExecutor(_WORKERS) as threads:
        run_id = app.start(numbers(count))
        list(threads.map(pull, range(_WORKERS)))
    expected = [[index, 1_000_000] for index in range(count)]
    expect_value(app, completed(app, run_id), "steps.work.output", expected)


def _complete(app, tasks):
    items = [
        {
            "taskId": task["taskId"],
            "attemptToken": task["attemptToken"],
            "output": [task["item"], len(task["inputs"]["megabyte"])],
        }
        for task in tasks
    ]
    app.post("/tasks/complete", {"items": items}).expect(200)


def idle_polls(stage, count):
    """COUNT long polls wait for tasks, and none comes."""
    apps = [stage.new_app(stage.new_workspace()) for _ in range(0, count, _POLLS_PER_APP)]
    for app in apps:
        app.register({"work": {"dispatch": "pull"}})
    asyncio.run(_hold_polls(stage, apps, count))


async def _hold_polls(stage, apps, count):
    polls = []
    try:
        await _measure_polls(stage, apps, count, polls)
    finally:
        # Collected, or a server that dies would have asyncio print a traceback for each.
        for poll in polls:
            poll.cancel()
        await asyncio.gather(*polls, return_exceptions=True)


async def _measure_polls(stage, apps, count, polls):
    with stage.measured():
        for number in range(count):
            polls.append(asyncio.create_task(_poll(stage, apps[number % len(apps)])))
            await asyncio.sleep(0.001)
        await asyncio.sleep(_PROBED_SECONDS)
    await asyncio.sleep(1)  # For the probe's last call: its CPU is not that of the polls.
    started, cpu_before = time.perf_counter(), cpu_seconds(stage.server.pid)
    await asyncio.sleep(_IDLE_SECONDS)
    share = (cpu_seconds(stage.server.pid) - cpu_before) / (time.perf_counter() - started)
    stage.outcome.figures["CPU while idle, % of a core"] = 100 * share, 3
    assert 429 not in stage.outcome.load_statuses, "some polls were refused"
    # The polls must have been listening: each app's one task reaches one of them.
    for app in apps:
        run_id = app.start()
        woken, polls = await asyncio.wait(polls, return_when=asyncio.FIRST_COMPLETED)
        assert [poll.result()["runId"] for poll in woken] == [run_id]


async def _poll(stage, app):
    path, headers = f"{app.prefix}/tasks/claim", {"Authorization": f"Bearer {app.key}"}
    while True:
        answer = await stage.post_alone(path, compact({"waitSeconds": 30}), headers)
        if tasks := answer.expect(200)["items"]:
            return tasks[0]

"""The suite's steps in Python. typescript/app.ts has the same ones.

`app.py push` serves them, and `app.py pull` claims them. Steps note what they do in a file named
after the run, and wait at a gate until a file of its name appears.
"""

import asyncio
import logging
import sys
import time
from pathlib import Path

from werkzeug.serving import make_server

from foliot_sdk import CallFailed, Defer, Fail, Retry, Steps, current_call

steps = Steps(max_body_bytes=4 * 1024 * 1024)
step = steps.step
BRISK = {"max_attempts": 2, "base_delay_ms": 1}


def note(task, words):
    with Path(task.run_id).open("a") as notes:
        notes.write(f"{words}\n")
    return words


def gate(task):
    note(task, "at the gate")
    while not Path(f"{task.run_id}.open").exists():
        if task.abandoned.wait(0.01):
            return note(task, "abandoned")
    return "through"


def throw(error):
    raise error


@step
def echo(task):
    note(task, "echo")
    return {
        "id": task.id,
        "params": task.params,
        "inputs": task.inputs,
        "item": task.item,
        "index": task.index,
        "undoes": task.undoes,
        "scheduledAt": task.scheduled_at and task.scheduled_at.timestamp(),
        "traceparent": task.traceparent,
        "links": dict(task.links),
    }


@step("echo", workflow="special")
def special_echo(task):
    return "special"


@step
def patch(task):
    for each in task.params["patches"]:
        task.patch_state(each)
    return task.state


@step
def stumble(task):
    how = task.params["how"]
    note(task, f"{task.id} {task.attempt_token}")
    task.patch_state({"attempt": task.attempt})
    if how == "not JSON":
        return {"ratio": float("nan")}
    if task.attempt > 1:
        return "recovered"
    errors = {
        "fail": Fail("no stock ☹"),
        "long": Fail("é\ud800" * 100_000),
        "retry": Retry("busy", after=0.2),
        "crash": TypeError("oops"),
        "defer": Defer(),
    }
    raise errors[how]


@step
def loop(task):
    note(task, "top")
    done = []
    for number in range(3):
        done.append(task.run("work", note, task, f"work {number}"))
        task.sleep("rest", 0.01)
    return [done, task.wait("brief", "other", timeout=0.01), task.wait("last", ["go", "other"])]


@step
def chain(task):
    note(task, "top")
    ids = [task.run("link", lambda: current_call().id) for _ in range(3)]
    return [task.id, ids, task.run("add", lambda: task.params["big"] + 1)]


@step
def flaky(task):
    def charge():
        call = current_call()
        note(task, f"{call.id} {call.attempt}")
        if call.attempt <= task.params["failures"]:
            raise TypeError("declined")
        return "charged"

    try:
        return task.run("charge", charge, retry=BRISK)
    except CallFailed as error:
        if task.params.get("catch"):
            return [error.name, error.n, error.error_class]
        raise


@step
def parent(task):
    try:
        return task.child("kid", "kid", task.params)["state"]
    except CallFailed:
        return "the child failed"


@step
def ask(task):
    links = task.links("answer", ["go", "other"])
    task.run("send", note, task, links["go"])
    return task.wait("answer", ["go", "other"])


@step
def guarded(task):
    try:
        task.wait("last", "go")
    except Exception:
        task.run("caught", note, task, "caught")
    finally:
        task.run("finally", note, task, "finally")
    return "done"


@step
async def branches(task):
    order = []

    async def branch(name):
        await task.wait(name, name)
        order.append(name)
        await task.run(f"after {name}", note, task, name)

    await asyncio.gather(branch("go"), branch("other"))
    await task.sleep("replay", 0.01)
    return order


@step
async def race(task):
    signal = asyncio.create_task(task.wait("last", "go"))
    timer = asyncio.create_task(task.sleep("timer", 0.01))
    await asyncio.wait([signal, timer], return_when=asyncio.FIRST_COMPLETED)
    await asyncio.sleep(0.05)  # Work that is no call, while the loser is still open.
    signal.cancel()
    await task.sleep("after", 0.01)
    return "the timer won"


@step
async def err(task):
    mistakes = {
        "nested": lambda: task.run("outer", lambda: task.sleep("inner", 1)),
        "patch": lambda: task.run("outer", task.patch_state, {"a": 1}),
        "signal": lambda: task.wait("last", "typo"),
        "name": lambda: task.sleep("two\nlines", 1),
        "result": lambda: task.run("early", 5),
        "large": lambda: task.run("large", lambda: "x" * 2**20),
        "not JSON": lambda: task.run("ratio", lambda: float("inf")),
        "defer": lambda: task.run("later", throw, Defer()),
    }
    if task.params["how"] == "unawaited":
        task.sleep("forgotten", 1)
        return None
    try:
        return await mistakes[task.params["how"]]()
    except Exception:
        return "swallowed"


@step
def slow(task):
    return gate(task)


@step
def slow_call(task):
    return [task.run("first", note, task, "first"), task.run("second", gate, task)]


@step
def long_loop(task):
    note(task, "top")
    for seconds in (2.05, 0):
        task.run("nap", time.sleep, seconds)


if sys.argv[1] == "pull":
    logging.basicConfig(level=logging.INFO)
    print("Ready", flush=True)
    steps.worker().run()
else:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, steps.wsgi(), threaded=True)
    print(f"Ready at http://127.0.0.1:{server.port}", flush=True)
    server.serve_forever()

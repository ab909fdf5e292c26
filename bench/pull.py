"""What a pull worker gains by batches. It holds up to 32 tasks, each of a different run."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench.foliot_server import (
    PATIENCE_SECONDS,
    SENDERS,
    from_senders,
    running_foliot,
    to_ports,
    wait_until_done,
)
from bench.http import Connection
from bench.report import compare, interleaved, pick, show
from bench.usage import cpu_seconds
from foliot_sdk import Client, Steps

TASKS = 64 * SENDERS


async def post(app, path, body, connection):
    headers = {"Authorization": f"Bearer {app.key}"}
    sent = json.dumps(body).encode()
    status, answer = await connection.request("POST", app.prefix + path, sent, headers)
    assert status in (200, 201), answer
    return json.loads(answer)


async def claim(app, count, connection):
    tasks = (await post(app, "/tasks/claim", {"max": count}, connection))["items"]
    assert len(tasks) == count
    return tasks


async def complete(app, task, connection):
    path = f"/tasks/{task['taskId']}/complete"
    await post(app, path, {"attemptToken": task["attemptToken"]}, connection)


def no_batches(server, app, count):
    async def one_task(connection):
        [task] = await claim(app, 1, connection)
        await complete(app, task, connection)

    from_senders(server, count, one_task)


def batched_claims(server, app, count):
    async def work():
        async with asyncio.timeout(PATIENCE_SECONDS):
            connections = [await Connection.open(server.process.port) for _ in range(SENDERS)]
            for _ in range(count // SENDERS):
                tasks = await claim(app, SENDERS, connections[0])
                await asyncio.gather(*map(partial(complete, app), tasks, connections))
        for connection in connections:
            connection.transport.close()

    asyncio.run(work())


def batched_answers(server, app, count):
    async def one_batch(connection):
        tasks = await claim(app, SENDERS, connection)
        items = [{"taskId": task["taskId"], "attemptToken": task["attemptToken"]} for task in tasks]
        await post(app, "/tasks/complete", {"items": items}, connection)

    to_ports([server.process.port], count // SENDERS, one_batch, senders=1)


def sdk_worker(server, app, count):
    steps = Steps()
    steps.step("work")(lambda task: None)
    worker = steps.worker(Client(server.url, app.key, app.id), concurrency=SENDERS)
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(worker.run)
        try:
            wait_until_done(app, "flow")
        finally:
            worker.stop()
        running.result()


def drain(server, app, worker, count):
    start = {"workflow": "flow", "params": {"order": "x" * 464}}
    from_senders(server, count, partial(post, app, "/runs", start))
    started, cpu_before = time.perf_counter(), cpu_seconds(server.process.pid)
    # On a thread, so that the time a worker takes to stop is not counted.
    with ThreadPoolExecutor(1) as thread:
        working = thread.submit(worker, server, app, count)
        wait_until_done(app, "flow")
        figures = {
            "rate": count / (time.perf_counter() - started),
            "cpu": (cpu_seconds(server.process.pid) - cpu_before) * 1e6 / count,
        }
        working.result()
    return figures


def measure(worker):
    with running_foliot() as server:
        app = server.new_app("pulling", handler_url=None)
        app.register({"work": {"dispatch": "pull"}})
        drain(server, app, worker, 4 * SENDERS)
        return drain(server, app, worker, TASKS)


def main():
    workers = {
        "no batches": no_batches,
        "claims in batches": batched_claims,
        "claims and answers in batches": batched_answers,
        "the SDK's worker": sdk_worker,
    }
    results = interleaved({name: partial(measure, worker) for name, worker in workers.items()})
    cpu = pick(results, "cpu")
    show(pick(results, "rate"), "tasks/s")
    show(cpu, "µs of the server's CPU a task")
    compare(cpu, "claims and answers in batches", "claims in batches", at_most=0.75)

"""Memory and CPU at rest with 50,000 functions that wait in a call, against none."""

import time
from functools import partial
from statistics import median

from bench.report import compare, interleaved, judge, pick, show
from bench.seeding import multiply, new_site
from bench.usage import cpu_seconds, megabytes
from foliot.common.clock import system_clock
from foliot_sdk import Client, Steps

FUNCTIONS = 50_000
WATCHED_SECONDS = 6


def collect(task):
    task.run("remind", str, "x" * 100)
    task.wait("grace", "paid", timeout=86400)


def fill(site):
    with site.serving() as server:
        client = Client(server.url, server.token, "default")
        step = {"dispatch": "pull", "signals": ["paid"]}
        client.register_workflow("dunning", {"id": "dunning", "steps": {"collect": step}})
        run_id = client.start_run("dunning")["id"]
        Steps().work_on(client.claim_tasks(wait_seconds=10)[0], collect, client)
        assert client.get_run(run_id)["steps"]["collect"]["waiting"]["call"]["name"] == "grace"
    start = system_clock() - FUNCTIONS
    multiply(site, ((run_id, start + n) for n in range(1, FUNCTIONS)))


def at_rest(server):
    pid = server.process.pid
    before = cpu_seconds(pid)
    time.sleep(WATCHED_SECONDS)
    return {
        "% of a core": (cpu_seconds(pid) - before) * 100 / WATCHED_SECONDS,
        "MB of PSS": megabytes(pid, "pss"),
    }


def main():
    with new_site() as bare, new_site() as crowded:
        fill(crowded)
        with bare.serving():  # So that neither server below is the one that migrates.
            pass
        with bare.serving() as empty, crowded.serving() as full:
            time.sleep(3)
            results = interleaved(
                {"50,000 waiting": partial(at_rest, full), "none": partial(at_rest, empty)}
            )
    memory, cpu = pick(results, "MB of PSS"), pick(results, "% of a core")
    show(memory, "MB of PSS", digits=1)
    show(cpu, "% of a core", digits=1)
    compare(memory, "50,000 waiting", "none", at_most=1.1)
    judge("% of a core with 50,000 waiting", median(cpu["50,000 waiting"]), at_most=1)

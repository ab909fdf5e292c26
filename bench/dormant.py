"""Throughput with 50,000 sleeping and 50,000 paused runs in the same app, against none."""

from bench.foliot_server import running_foliot, runs_per_second
from bench.report import compare, interleaved, show
from bench.seeding import start_runs


def main():
    with running_foliot() as empty, running_foliot() as full:
        app = full.app("default")
        app.register({"nap": {"sleep": {"seconds": 86400}}}, workflow="sleeping")
        app.register({"work": None}, workflow="paused")
        app.post("/workflows/paused/steps/work/pause").expect(200)
        for workflow in ("sleeping", "paused"):
            start_runs(full, "default", workflow, 50_000)
        for server in (empty, full):
            runs_per_second(server, 300)
        results = interleaved(
            {
                "100,000 dormant": lambda: runs_per_second(full, 2000),
                "empty": lambda: runs_per_second(empty, 2000),
            }
        )
    show(results, "runs/s")
    compare(results, "100,000 dormant", "empty", at_least=0.8)

"""Throughput with 50,000 sleeping and 50,000 paused runs in the same app, against none."""

from bench.foliot_server import runs_per_second
from bench.report import compare, interleaved, show
from bench.seeding import multiply, new_site
from foliot.common.clock import system_clock

EACH = 50_000


def fill(site):
    with site.serving() as server:
        app = server.app("default")
        app.register({"nap": {"sleep": {"seconds": 86400}}}, workflow="sleeping")
        app.register({"work": None}, workflow="paused")
        app.post("/workflows/paused/steps/work/pause").expect(200)
        originals = [app.start(workflow=workflow) for workflow in ("sleeping", "paused")]
    start = system_clock() - EACH
    multiply(site, ((original, start + n) for n in range(1, EACH) for original in originals))


def main():
    with new_site() as bare, new_site() as crowded:
        fill(crowded)
        with bare.serving() as empty, crowded.serving() as full:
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

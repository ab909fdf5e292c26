"""Load on a real server, and a fault in the middle of it."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from urllib3.exceptions import HTTPError

from tests.faults.shop import PATIENCE
from tests.support.databases import execute

SENDERS = 3
MOST_FROM_EACH = 2
BUSY_SECONDS = 0.08


@contextmanager
def under_load(shop, server, chance):
    """The block begins at a random moment of a burst of orders, and of the work that they cause."""
    begun, over = threading.Event(), threading.Event()

    def send():
        for _ in range(MOST_FROM_EACH):
            if not over.is_set():
                shop.send(server)
                begun.set()

    def work():
        give_up_at = time.monotonic() + PATIENCE
        while not over.wait(0.02) and time.monotonic() < give_up_at:
            shop.work(server)

    with ThreadPoolExecutor(SENDERS + 1) as threads:
        callers = [threads.submit(caller) for caller in [send] * SENDERS + [work]]
        try:
            # A new process is slow to take its first request, and is not under load until then.
            begun.wait(PATIENCE)
            time.sleep(chance.uniform(0, BUSY_SECONDS))
            yield
        finally:
            over.set()
        for caller in callers:
            caller.result()


def wait_until_serving(server):
    give_up_at = time.monotonic() + PATIENCE
    while time.monotonic() < give_up_at:
        with suppress(HTTPError):
            if server.get("/health").status == 200:
                return
        time.sleep(0.02)
    raise AssertionError(f"the server did not come back:\n{server.process.log}")


def skip_the_silence(database):
    """Spares the wait for a heartbeat to lapse. A process that is alive writes its own again."""
    execute(database, "DELETE FROM process")


def assert_no_traceback(*servers):
    for server in servers:
        assert "Traceback" not in server.process.log, server.process.log


def summary(shop, runs):
    events = Counter(event["type"] for run in runs for event in run["history"])
    copies = sum(run_id is None for _, run_id in shop.log.acknowledged)
    return (
        f"{len(runs)} runs, {len(shop.log.tasks)} tasks, "
        f"{events['attempt_interrupted']} pushes cut off, "
        f"{copies} deliveries stored whose reply was lost"
    )

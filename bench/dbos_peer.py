"""The same three steps on DBOS, in a process of its own. Prints its runs a second."""

import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from dbos import DBOS, SetWorkflowID

from bench.foliot_server import SENDERS


@DBOS.step()
def step(order):
    return None


@DBOS.workflow()
def three(order):
    for _ in range(3):
        step(order)


def run_one(event_id):
    with SetWorkflowID(event_id):
        three("x" * 464)


def runs_per_second(label, count):
    started = time.perf_counter()
    with ThreadPoolExecutor(SENDERS) as senders:
        list(senders.map(run_one, (f"{label}_{number}" for number in range(count))))
    return count / (time.perf_counter() - started)


def main(count, url=None):
    with tempfile.TemporaryDirectory(prefix="foliot-bench-") as folder:
        if url is None:
            with closing(sqlite3.connect(f"{folder}/dbos.db")) as db:
                db.execute("PRAGMA journal_mode = wal")
            url = f"sqlite:///{folder}/dbos.db"
        DBOS(
            config={
                "name": "bench",
                "system_database_url": url,
                "run_admin_server": False,
                "enable_otlp": False,
                "log_level": "ERROR",
            }
        )
        DBOS.launch()
        runs_per_second("warm", count // 10)
        print(runs_per_second("timed", count), flush=True)
        DBOS.destroy()


if __name__ == "__main__":
    main(int(sys.argv[1]), *sys.argv[2:])

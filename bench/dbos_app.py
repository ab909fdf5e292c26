"""The three steps on DBOS, which is a library, so this process also sends and measures."""

import sqlite3
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from dbos import DBOS, SetWorkflowID

from bench.foliot_server import SENDERS, new_event
from bench.timing import per_second, typical_milliseconds


@DBOS.step()
def step(order):
    return None


@DBOS.workflow()
def three(order):
    for _ in range(3):
        step(order)


def run_one(_=None):
    """Returns once the workflow's end is recorded."""
    event_id, body = new_event()
    with SetWorkflowID(event_id):
        three(body.decode())


def run_many(count):
    with ThreadPoolExecutor(SENDERS) as senders:
        list(senders.map(run_one, range(count)))


def main(figure, count, url=None):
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
        if figure == "throughput":
            print(per_second(run_many, count), flush=True)
        else:
            print(typical_milliseconds(run_one, count), flush=True)
        DBOS.destroy()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), *sys.argv[3:])

"""A process that is stopped until the others give it up, and that then goes on unaware."""

import fcntl
import os
import signal
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from foliot.common.clock import SECOND
from foliot.dispatch.pushing.rescue import BEAT_SECONDS, SILENCE
from tests.end_to_end.main_job import stop
from tests.faults.shop import PATIENCE
from tests.faults.stepped import Stepped
from tests.faults.storm import (
    assert_no_traceback,
    skip_the_silence,
    summary,
    under_load,
    wait_until_serving,
)
from tests.support.databases import connect, is_postgres
from tests.support.forms import only_postgres, short_form_on

FREEZES = 2


def freeze(server):
    [worker] = server.process.workers()
    os.kill(worker, signal.SIGSTOP)
    # Its threads stop one by one, and the last may yet take a lock.
    threads = list(Path(f"/proc/{worker}/task").glob("*/status"))
    while not all("(stopped)" in thread.read_text() for thread in threads):
        time.sleep(0.001)


def thaw(server):
    os.killpg(server.process.pid, signal.SIGCONT)


@contextmanager
def between_heartbeats(database):
    """A process that froze while writing would keep the test, or the other server, waiting."""
    if is_postgres(database):
        with connect(database) as other:
            other.execute("BEGIN; LOCK TABLE process")
            yield
    else:
        with open(f"{database['FOLIOT_INSTANCE_DIR']}/foliot.db.lock") as turn_to_write:
            fcntl.flock(turn_to_write, fcntl.LOCK_EX)
            yield


@short_form_on("sqlite")
def test_an_answer_that_a_frozen_process_reads_late_is_not_recorded(serve, database, shop, handler):
    frozen = serve()
    late, is_held = [], threading.Event()

    def hold_the_first_reserve(task):
        if task["step"] == "reserve" and not late:
            late.append(task["attemptToken"])
            is_held.set()
            handler.released.wait()
        return shop.respond(task)

    handler.respond = hold_the_first_reserve
    shop.open(frozen)
    run_id = shop.send(frozen).expect(202)["run_id"]
    assert is_held.wait(PATIENCE)
    with between_heartbeats(database):
        freeze(frozen)
    skip_the_silence(database)
    other = serve()
    shop.reconcile(other)

    handler.released.set()
    thaw(frozen)
    wait_until_serving(frozen)
    shop.send(frozen).expect(202)
    stop(frozen)
    runs = {run["id"]: run for run in shop.reconcile(other)}
    assert late[0] in [task["attemptToken"] for task in shop.log.tasks]
    assert late[0] not in runs[run_id]["state"]
    assert_no_traceback(other)


@only_postgres
def test_one_that_froze_within_its_heartbeat_holds_up_no_other(local, app, database, monkeypatch):
    process = Stepped(local, monkeypatch, lambda task: None)
    app.register({"work": None})
    local.engine.outlet.send = lambda push: None
    frozen, run_id = local.engine.outlet.holder, app.start()
    process.crash()
    with connect(database) as its_connection:
        its_connection.execute(f"BEGIN; UPDATE process SET seen_at = 0 WHERE id = '{frozen}'")
        for _ in range(SILENCE // SECOND // BEAT_SECONDS + 2):
            process.tick(BEAT_SECONDS)
        assert app.run(run_id)["status"] == "completed"


@pytest.mark.long
def test_freezes_at_random_moments(serve, shop, chance):
    servers = [serve(), serve()]
    shop.open(servers[0])
    for _ in range(FREEZES):
        frozen, other = chance.sample(servers, 2)
        wait_until_serving(frozen)
        with under_load(shop, frozen, chance):
            freeze(frozen)
            thaw_at = time.monotonic() + SILENCE / SECOND + 2 * BEAT_SECONDS
            while time.monotonic() < thaw_at:
                shop.send(other)
                shop.work(other)
                time.sleep(0.5)
            thaw(frozen)
    runs = shop.reconcile(servers[0])
    assert_no_traceback(*servers)
    print(f"{FREEZES} freezes: {summary(shop, runs)}")

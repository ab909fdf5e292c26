"""A real server whose database is locked, full, cut off or restarted under it."""

import os
import resource
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import gevent
import pytest

from foliot.store.db.transaction import Statement
from tests.faults.shop import PATIENCE
from tests.faults.storm import assert_no_traceback, summary, under_load, wait_until_serving
from tests.support.databases import connect, execute, is_postgres
from tests.support.forms import only_postgres, short_form_on

OUTAGES = 25


@pytest.fixture
def server(serve, shop, handler):
    """One run is under way, and the handler is holding its push of `reserve`."""
    is_held = threading.Event()

    def hold_reserve(task):
        if task["step"] == "reserve":
            is_held.set()
            handler.released.wait()
        return shop.respond(task)

    handler.respond = hold_reserve
    server = serve()
    shop.open(server)
    shop.send(server).expect(202)
    assert is_held.wait(PATIENCE)
    return server


def assert_unavailable(answer):
    assert (answer.status, answer.headers["Retry-After"]) == (503, "1"), answer.body


def assert_recovered(server, shop):
    """The refused event left nothing, and the held push was recorded without a second try."""
    shop.send(server).expect(202)
    assert len(shop.reconcile(server)) == 4
    assert [task["step"] for task in shop.log.tasks].count("reserve") == 2
    assert_no_traceback(server)


@contextmanager
def locked(server, database):
    with connect(database) as other:
        lock = "BEGIN; LOCK TABLE run IN EXCLUSIVE MODE"
        other.execute(lock if is_postgres(database) else "BEGIN IMMEDIATE")
        yield


@contextmanager
def disk_full(server, database):
    """Filling a real one takes a mount, and so root."""
    if is_postgres(database):
        execute(
            database,
            "CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql"
            " AS 'BEGIN RAISE disk_full; END'",
            "CREATE TRIGGER no_space BEFORE INSERT ON event EXECUTE FUNCTION no_space()",
            "CREATE TRIGGER no_space BEFORE INSERT ON process EXECUTE FUNCTION no_space()",
        )
        yield
        execute(database, "DROP FUNCTION no_space CASCADE")
    else:
        [worker] = server.process.workers()
        before = resource.prlimit(worker, resource.RLIMIT_FSIZE)
        resource.prlimit(worker, resource.RLIMIT_FSIZE, (0, before[1]))
        yield
        resource.prlimit(worker, resource.RLIMIT_FSIZE, before)


@contextmanager
def stopped(cluster):
    cluster.stop()
    try:
        yield
    finally:
        cluster.start()


@contextmanager
def frozen(*pids):
    try:
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


@contextmanager
def connections_cut(cluster):
    assert cluster.execute(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
        " WHERE application_name = 'foliot'"
    )
    yield


def test_a_locked_database_refuses_writes_and_goes_on_reading(server, shop, handler, database):
    with locked(server, database), ThreadPoolExecutor(1) as sender:
        handler.released.set()
        delivery = sender.submit(shop.send, server)
        # A frozen process would answer none of these until the write had given up.
        for _ in range(5):
            assert len(server.app("shop").items("/runs?workflow=order")) == 1
            server.get("/health").expect(200)
        assert not delivery.done()
        assert_unavailable(delivery.result())
    assert_recovered(server, shop)


@short_form_on("sqlite")
def test_a_full_disk_refuses_writes_and_goes_on_reading(server, shop, handler, database):
    with disk_full(server, database):
        handler.released.set()
        assert_unavailable(shop.send(server))
        assert_unavailable(server.app("shop").post("/runs", {"workflow": "invoice"}))
        assert_unavailable(server.get("/health"))
        assert len(server.app("shop").items("/runs?workflow=order")) == 1
    server.get("/health").expect(200)
    assert_recovered(server, shop)


@only_postgres
def test_connections_that_postgres_cut_are_replaced(server, shop, handler, cluster):
    with connections_cut(cluster):
        server.get("/health").expect(200)
    handler.released.set()
    assert_recovered(server, shop)


@only_postgres
def test_while_postgres_is_down_all_is_503_and_then_work_goes_on(server, shop, handler, cluster):
    with stopped(cluster):
        handler.released.set()
        assert_unavailable(shop.send(server))
        assert_unavailable(server.get("/health"))
        assert_unavailable(server.get("/apps/shop/runs"))
    assert_recovered(server, shop)


def hanging(call, table, database, cluster):
    """The answer to a call whose session freezes when it reaches this table."""
    waiting = "SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
    with ThreadPoolExecutor(1) as caller, connect(database) as other:
        other.execute(f"BEGIN; LOCK TABLE {table}")
        answer = caller.submit(call)
        while not (sessions := cluster.execute(waiting)):
            time.sleep(0.01)
        with frozen(*sessions[0]):
            return answer.result()


@pytest.mark.long
@only_postgres
def test_while_postgres_hangs_all_is_503_and_then_work_goes_on(server, shop, handler, cluster):
    ours = "SELECT pid FROM pg_stat_activity WHERE application_name = 'foliot'"
    sessions = [pid for [pid] in cluster.execute(ours)]
    [[pid_file]] = cluster.execute("SELECT pg_read_file('postmaster.pid')")
    with frozen(int(pid_file.split()[0]), *sessions):
        handler.released.set()
        assert_unavailable(shop.send(server))
        assert_unavailable(server.get("/health"))
    assert_recovered(server, shop)


@pytest.mark.long
@only_postgres
def test_a_write_that_hangs_ends_in_503(server, shop, handler, database, cluster):
    assert_unavailable(hanging(lambda: shop.send(server), "run_payload", database, cluster))
    handler.released.set()
    assert_recovered(server, shop)


@pytest.mark.long
@only_postgres
def test_a_query_that_hangs_ends_in_503(serve, database, cluster):
    server = serve()
    server.get("/workspaces").expect(200)
    assert_unavailable(hanging(lambda: server.get("/workspaces"), "workspace", database, cluster))
    server.get("/workspaces").expect(200)


@only_postgres
def test_a_session_that_hangs_is_given_up(local, monkeypatch):
    def session(tx):
        return tx.one(Statement("SELECT pg_backend_pid()"))[0]

    idle = local.store.write(session)
    monkeypatch.setattr("foliot.store.db.postgres.dialect._BEGIN_SECONDS", 0.05)
    gevent.spawn_later(0.01, monkeypatch.undo)  # The next session gets its full time.
    with frozen(idle):
        assert local.store.write(session) != idle


@pytest.mark.long
def test_outages_at_random_moments(serve, database, shop, cluster, chance):
    server = serve()
    shop.open(server)
    outages = [lambda: locked(server, database), lambda: disk_full(server, database)]
    if is_postgres(database):
        outages = [lambda: stopped(cluster), *[lambda: connections_cut(cluster)] * 3]
    for _ in range(OUTAGES):
        wait_until_serving(server)
        with under_load(shop, server, chance), chance.choice(outages)():
            time.sleep(chance.uniform(0, 0.3))
    wait_until_serving(server)
    runs = shop.reconcile(server)
    assert_no_traceback(server)
    print(f"{OUTAGES} outages: {summary(shop, runs)}")

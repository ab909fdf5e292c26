"""A real server whose database is locked, cut off or restarted under it."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import psycopg
import pytest

from tests.end_to_end.main_job import deliver, settings_for, stop

only_postgres = pytest.mark.parametrize("make_database", ["postgres"], indirect=True)


@pytest.fixture
def server(serve, handler, tmp_path):
    """One run is under way, and the handler is holding its first push."""
    handler.respond = lambda task: {"output": handler.released.wait()}
    server = serve(env=settings_for(tmp_path, handler))
    deliver(server, "before").expect(202)
    handler.wait_for(1)
    return server


def assert_unavailable(answer):
    assert (answer.status, answer.headers["Retry-After"]) == (503, "1"), answer.body


def assert_recovered(server, handler):
    """The refused event left nothing, and the held push was recorded without a second try."""
    deliver(server, "during").expect(202)
    app = server.app("default")
    runs = [app.ended(run["id"]) for run in app.items("/runs")]
    assert [(run["idempotencyKey"], run["status"]) for run in runs] == [
        ("during", "completed"),
        ("before", "completed"),
    ]
    assert len(handler.received) == len({task["taskId"] for task in handler.tasks}) == 6
    stop(server)


@contextmanager
def writes_locked_out(database):
    if url := database.get("FOLIOT_DATABASE_URL"):
        with psycopg.connect(url) as other:
            other.execute("LOCK TABLE run IN EXCLUSIVE MODE")
            yield
    else:
        with closing(sqlite3.connect(f"{database['FOLIOT_INSTANCE_DIR']}/foliot.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            yield


def test_a_locked_database_refuses_writes_and_goes_on_reading(server, handler, database):
    with writes_locked_out(database), ThreadPoolExecutor(1) as sender:
        handler.released.set()
        delivery = sender.submit(deliver, server, "during")
        # A frozen process would answer none of these until the write had given up.
        for _ in range(5):
            assert len(server.app("default").items("/runs")) == 1
            server.get("/health").expect(200)
        assert not delivery.done()
        assert_unavailable(delivery.result())
    assert_recovered(server, handler)


@only_postgres
def test_connections_that_postgres_cut_are_replaced(server, handler, cluster):
    server.get("/health").expect(200)
    cut = cluster.execute(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
        " WHERE application_name = 'foliot'"
    )
    assert cut
    server.get("/health").expect(200)
    handler.released.set()
    assert_recovered(server, handler)


@only_postgres
def test_while_postgres_is_down_all_is_503_and_then_work_goes_on(server, handler, cluster):
    cluster.stop()
    try:
        handler.released.set()
        assert_unavailable(deliver(server, "during"))
        assert_unavailable(server.get("/health"))
        assert_unavailable(server.get("/apps/default/runs"))
    finally:
        cluster.start()
    assert_recovered(server, handler)

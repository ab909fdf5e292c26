"""Waiting for a run to end, on real servers."""

import json
import signal
import sys

import pytest

from tests.support.databases import OPERATOR_TOKEN
from tests.support.forms import short_form_on

# Foliot's command line, with a poll too slow to be what ends a wait.
WITHOUT_POLLING = """
import foliot.store.db.wakeups as wakeups
wakeups.POLL_SECONDS = 600
from foliot.cli import main
main()
"""


def serve_without_polling(serve):
    return serve(command=[sys.executable, "-c", WITHOUT_POLLING, "serve", "--port", "0"])


@pytest.fixture
def server(serve):
    return serve_without_polling(serve)


def begin_wait(server):
    app = server.new_app()
    app.register({"a": {"dispatch": "pull"}})
    run_id = app.start()
    request = (
        f"GET /apps/shop/runs/{run_id}?waitSeconds=30 HTTP/1.1\r\n"
        f"Host: foliot\r\nAuthorization: Bearer {OPERATOR_TOKEN}\r\n\r\n"
    )
    wire = server.process.connect().send(request.encode())
    # By the time that this later wait has run out, the first has begun.
    assert app.get(f"/runs/{run_id}?waitSeconds=0.3").expect(200)["status"] == "running"
    return wire


def finish_run(server):
    app = server.app("shop")
    app.answer(app.claim()[0]).expect(200)


def status_in(wire):
    """The socket gives up well before the wait would."""
    return json.loads(wire.answer().body)["status"]


@short_form_on("sqlite")
def test_the_end_of_the_run_ends_the_wait(server):
    wire = begin_wait(server)
    finish_run(server)
    assert status_in(wire) == "completed"


def test_so_it_does_when_another_server_ends_the_run(database, serve):
    # SQLite carries no word between processes, so there it is the poll.
    server = serve_without_polling(serve) if "FOLIOT_DATABASE_URL" in database else serve()
    other = serve()
    wire = begin_wait(server)
    finish_run(other)
    assert status_in(wire) == "completed"


@short_form_on("sqlite")
def test_a_graceful_stop_answers_with_the_run_as_it_is(server):
    wire = begin_wait(server)
    server.process.signal(signal.SIGTERM)
    assert status_in(wire) == "running"
    assert server.process.wait_for_exit() == 0


def test_there_is_no_wait_for_an_ended_run_a_missing_one_or_past_the_limit(app):
    app.register({"a": {"dispatch": "pull"}})
    run_id = app.start()
    for seconds in ("31", "-1", "nan", "soon"):
        assert (
            "waitSeconds" in app.get(f"/runs/{run_id}?waitSeconds={seconds}").expect(400)["fields"]
        )
    assert app.get("/runs/missing?waitSeconds=30").status == 404
    app.post(f"/runs/{run_id}/cancel").expect(200)
    assert app.ended(run_id)["status"] == "cancelled"

"""A real server pushing to a real handler."""

import itertools

import pytest
from standardwebhooks import Webhook

from tests.support.forms import short_form_on
from tests.support.postgres import free_port
from tests.support.server import Server

_names = (f"app{number}" for number in itertools.count())
QUICK = {"max_attempts": 2, "base_delay_ms": 10}


@pytest.fixture(scope="module")
def server(make_database, tmp_path_factory):
    with make_database() as environ, Server(tmp_path_factory.mktemp("s"), environ) as server:
        yield server
        assert "Traceback" not in server.process.log


@pytest.fixture
def app(server, handler):
    return server.new_app(next(_names), handler.url)


def test_pushes_are_signed_and_go_to_exactly_the_handler_url(app, handler):
    handler.respond = lambda task: {"output": task["step"].upper()}
    app.register({"a": None, "b": {"depends_on": ["a"]}})
    assert app.ended(app.start({"text": "é☃"}))["steps"]["b"]["output"] == "B"

    verifier = Webhook(app.signing_secret())
    for received in handler.received:
        task = verifier.verify(received.body, received.headers)
        assert (received.path, received.headers["webhook-id"]) == ("/tasks", task["taskId"])
    assert handler.tasks[1]["inputs"] == {"a": "A"}


def test_a_retry_has_the_same_id_and_a_new_token(app, handler):
    handler.respond = lambda task: (503, b"later", {}) if task["attempt"] == 1 else None
    app.register({"a": {"retry": QUICK}})
    assert app.ended(app.start())["status"] == "completed"
    first, second = handler.tasks
    assert first["taskId"] == second["taskId"]
    assert first["attemptToken"] != second["attemptToken"]


def test_a_failed_connection_is_fixed_text_in_the_run_and_detail_in_the_log(server):
    port = free_port()
    app = server.new_app(next(_names), f"http://127.0.0.1:{port}/")
    app.register({"a": {"retry": QUICK}})
    error = app.ended(app.start())["error"]
    assert (error["class"], error["message"]) == ("handler_unreachable", "handler unreachable")
    server.process.wait_for_log(f"{port}.*refused")


def test_a_deferred_task_may_be_answered_before_its_202(app, handler):
    def answer_first(task):
        app.using(app.key).answer(task, output="early").expect(200)
        return 202, b"", {}

    handler.respond = answer_first
    app.register({"a": None})
    assert app.ended(app.start())["steps"]["a"]["output"] == "early"


def test_a_sleep_ends_by_itself(app):
    app.register({"nap": {"sleep": {"seconds": 0.1}}, "then": {"depends_on": ["nap"]}})
    assert app.ended(app.start())["status"] == "completed"


@short_form_on("sqlite")
def test_loopback_is_refused_by_default_and_never_retried(serve, handler):
    app = serve(env={"FOLIOT_HANDLER_ALLOW_CIDRS": ""}).new_app("shop", handler.url)
    app.register({"a": None})
    run = app.ended(app.start())
    assert (run["error"]["class"], run["steps"]["a"]["attempts"]) == ("blocked_address", 1)
    assert handler.received == []


@short_form_on("sqlite")
def test_a_slow_app_leaves_slots_for_another_and_its_backlog_drains(serve, handler):
    def hold_the_slow_app(task):
        if task["appId"] == "slow":
            handler.released.wait()

    handler.respond = hold_the_slow_app
    server = serve("--max-pushes", 8)
    slow, quick = server.new_app("slow", handler.url), server.new_app("quick", handler.url)
    for app in (slow, quick):
        app.register({"a": None})
    runs = [slow.start() for _ in range(20)]
    handler.wait_for(4)

    assert quick.ended(quick.start())["status"] == "completed"
    assert len(handler.received) == 5
    assert slow.run(runs[-1])["steps"]["a"]["waiting"]["reason"] == "queued"

    handler.released.set()
    assert {slow.ended(run_id)["status"] for run_id in runs} == {"completed"}
    assert len(handler.received) == 21

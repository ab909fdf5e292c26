import socket
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from werkzeug import Request, Response

from foliot import sdk
from foliot_sdk import Client
from tests.sdk.hosting import serving_wsgi, start

WAIT = {"hold": {"wait": {"signal": "go"}}}
TOKEN = "a-token-that-must-not-show"


@contextmanager
def answering(*replies):
    """A client of a server that gives these replies in turn, and the requests that it got."""
    seen = []

    @Request.application
    def app(request):
        seen.append(request)
        return replies[len(seen) - 1]

    with serving_wsgi(app) as url:
        yield Client(url, TOKEN, "shop"), seen


def busy():
    return Response('{"error": "unavailable", "message": "Later."}', 503, {"Retry-After": "0"})


def test_lists_are_paged_and_filtered(client):
    runs = [start(client, WAIT) for _ in range(3)]
    client.cancel_run(runs[0], reason="test")
    paged = client.pages(f"/apps/{client.app}/runs", {"limit": 2})
    assert [run["id"] for run in paged] == runs[::-1]
    found = client.list_runs(
        status=["cancelled", "failed"],
        stuck=False,
        created_after=datetime.now(UTC) - timedelta(hours=1),
    )
    assert [run["id"] for run in found] == runs[:1]


def test_a_file_is_registered_as_it_was_saved(client):
    source = "\ufeffid: flow\r\ndescription: Größe\r\nsteps:\r\n  a:\r\n"
    assert client.register_workflow("flow", source.encode())["version"] == 1
    assert client.register_workflow("flow", source)["version"] == 1
    assert client.get_workflow("flow")["description"] == "Größe"
    assert client.delete_workflow("flow") is None


def test_refusals_are_typed(client):
    run_id = start(client, WAIT)
    with pytest.raises(sdk.Invalid) as invalid:
        client.request("POST", f"/apps/{client.app}/runs", json={})
    assert (invalid.value.code, list(invalid.value.fields)) == ("invalid_input", ["workflow"])
    with pytest.raises(sdk.NotFound, match="404 run_not_found"):
        client.get_run(f"{run_id}?x #ü")
    with pytest.raises(sdk.Conflict):
        client.purge_run(run_id)
    with pytest.raises(sdk.Forbidden):
        client.create_app("another")
    with pytest.raises(sdk.FoliotError, match="not an id"):
        client.purge_run("..")


def test_settings_come_from_the_environment(client, monkeypatch):
    monkeypatch.setenv("FOLIOT_URL", f"{client.url}/\n")
    monkeypatch.setenv("FOLIOT_TOKEN", f" {client._token}\r\n")
    monkeypatch.delenv("FOLIOT_APP", raising=False)
    with pytest.raises(sdk.FoliotError, match="FOLIOT_APP"):
        Client().get_app()
    monkeypatch.setenv("FOLIOT_APP", client.app)
    assert Client().get_app()["id"] == client.app


@pytest.mark.parametrize(
    ("url", "token"),
    [("localhost:1", "t"), (f"http://me:{TOKEN}@localhost:1", "t"), ("http://a", f"{TOKEN}\nx")],
)
def test_a_bad_setting_is_named_but_not_shown(url, token):
    with pytest.raises(sdk.FoliotError, match="FOLIOT_") as error:
        Client(url, token)
    assert TOKEN not in repr(error.value)


@pytest.mark.parametrize(
    ("call", "sent"),
    [
        (lambda client: client.get_run("r"), 3),
        (lambda client: client.start_run("flow", idempotency_key="k"), 3),
        (lambda client: client.complete_task("t", "token"), 3),
        (lambda client: client.start_run("flow"), 1),
        (lambda client: client.signal_run("r", "go"), 1),
        (lambda client: client.rewind_run("r", "a"), 1),
        (lambda client: client.claim_tasks(), 1),
    ],
)
def test_only_what_is_safe_is_sent_again(call, sent):
    with answering(busy(), busy(), busy()) as (client, seen), pytest.raises(sdk.Unavailable):
        call(client)
    assert len(seen) == sent


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Response(status=307, headers={"Location": "/elsewhere"}), "redirect"),
        (Response("<html>", 200), "not from Foliot"),
        (Response("[]", 404), "not from Foliot"),
        (Response("[]", 200), "not from Foliot"),
        (Response('{"status": "ok"}', 200), "not from Foliot"),
        (Response("", 200), "not from Foliot"),
    ],
)
def test_a_reply_from_something_else_is_an_error(reply, words):
    with answering(reply) as (client, seen), pytest.raises(sdk.ApiError, match=words):
        list(client.list_apps())
    assert [request.headers["Authorization"] for request in seen] == [f"Bearer {TOKEN}"]


def test_no_connection_and_no_answer():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        client = Client(
            f"http://127.0.0.1:{silent.getsockname()[1]}", TOKEN, timeout=0.1, retries=1
        )
        with pytest.raises(sdk.Unreachable, match="Connection refused") as error:
            client.check_health()
        silent.listen()
        with pytest.raises(sdk.Unreachable, match="too long"):
            client.check_health()
    assert TOKEN not in repr((client, error.value))

"""The trip example on a real server, and the recipe that it follows."""

import re
import runpy

import pytest

from tests.sdk.hosting import ended, push_to, serving_wsgi, until
from tests.support.process import REPO

TRIP = REPO / "examples" / "trip"


@pytest.fixture
def bookings(client, monkeypatch):
    monkeypatch.setenv("FOLIOT_SIGNING_SECRET", client.reveal_signing_secret("test"))
    handler = runpy.run_path(TRIP / "handler.py")
    with serving_wsgi(handler["app"]) as url:
        push_to(client, url)
        yield handler["BOOKINGS"]


def booked(client):
    run_id = client.start_run("book-trip", {"city": "Oslo"})["id"]
    until(client, run_id, lambda run: run["steps"]["confirm"]["status"] == "waiting")
    return run_id


def test_failure_cancel_deadline_and_repair(client, bookings):
    file = (TRIP / "workflow.yaml").read_text()
    client.register_workflow("book-trip", file.encode())
    failed = client.start_run("book-trip", {"city": "Venice"}, wait_seconds=30)
    assert (failed["status"], failed["steps"]["flight"]["undone"], bookings) == ("failed", True, {})

    cancelled = booked(client)
    assert len(bookings) == 3
    assert client.cancel_run(cancelled)["run"]["undoing"] == {"cause": "cancelled"}
    assert (ended(client, cancelled)["status"], bookings) == ("cancelled", {})

    client.register_workflow("book-trip", file.replace("900", "1").encode())
    late = client.start_run("book-trip", {"city": "Oslo"}, wait_seconds=30)
    assert (late["error"]["class"], bookings) == ("run_timeout", {})

    client.register_workflow("book-trip", file.encode())
    client.redrive_run(late["id"], version="latest")
    client.signal_run(late["id"], "confirmed")
    assert ended(client, late["id"])["output"] == {"bookings": [*bookings.values()], "total": 710}


def test_the_recipes_file_and_test(foliot, tmp_path, monkeypatch):
    page = (REPO / "docs/recipes/undoing.md").read_text()
    (file := tmp_path / "short.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.S)[1])
    names = {"steps": runpy.run_path(TRIP / "handler.py")["steps"]}
    foliot.load(file, steps=names["steps"])
    assert foliot.start("book-trip", {"city": "Oslo"}).output["booking"] == "car in Oslo"

    exec(re.findall(r"```python\n(.*?)```", page, re.S)[-1], names)
    monkeypatch.chdir(TRIP)
    names["test_the_deadline_leaves_no_booking"](foliot)

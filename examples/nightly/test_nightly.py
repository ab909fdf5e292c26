from datetime import datetime
from zoneinfo import ZoneInfo

import handler
import pytest


@pytest.fixture(autouse=True)
def workflow(foliot):
    foliot.load("workflow.yaml", steps=handler.steps)


@pytest.fixture
def run(foliot):
    run = foliot.start("nightly-sync", {"customers": 20})
    foliot.advance(seconds=2)
    return run


def test_it_starts_at_half_past_two_in_berlin(foliot):
    foliot.replace("list_customers", output=["cus_0001", "cus_0002"])
    foliot.advance(to=datetime(2030, 1, 1, 2, 29, 59, tzinfo=ZoneInfo("Europe/Berlin")))
    assert foliot.runs() == []
    foliot.advance(seconds=2)
    [run] = foliot.runs()
    assert run.steps["report"].output == {"synced": 2, "missing": 0}


def test_the_bad_customer_is_listed_and_redriven_alone(foliot, run, monkeypatch):
    failed = foliot.client.list_items(run.id, "sync", status="failed")
    assert [item["item"] for item in failed] == ["cus_0007"]
    monkeypatch.setattr(handler, "NO_EMAIL", set())
    run.redrive()
    assert (run.status, len(run.steps["sync"].tasks)) == ("completed", 21)


def test_or_skipped(run):
    run.skip("sync", index=7)
    assert (run.status, run.steps["report"].output["missing"]) == ("completed", 1)

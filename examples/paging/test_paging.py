import threading

import handler
import pytest
from crm import Crm


@pytest.fixture
def crm(foliot):
    foliot.load("workflow.yaml", steps=handler.steps)
    handler.CONTACTS.clear()
    with Crm() as crm:
        threading.Thread(target=crm.serve_forever, args=[0.01]).start()
        yield crm
        crm.shutdown()


def test_a_429_on_page_four_repeats_only_page_four(foliot, crm):
    run = foliot.start("sync-contacts", {"url": crm.url})
    foliot.advance(seconds=0.9)
    assert crm.asked_for == [0, 50, 100, 150]

    foliot.advance(seconds=1)
    assert crm.asked_for == [0, 50, 100, 150, 150, 200]
    assert run.steps["sync"].output == {"copied": 250} and len(handler.CONTACTS) == 250


def test_a_redrive_goes_on_from_the_page_that_failed(foliot, crm):
    crm.broken.add(50)
    run = foliot.start("sync-contacts", {"url": crm.url})
    assert run.steps["sync"].error["call"] == {"name": "page", "n": 2}

    crm.broken.clear()
    run.redrive()
    foliot.advance(seconds=2)
    assert (run.status, crm.asked_for.count(0)) == ("completed", 1)


def test_or_that_page_is_skipped(foliot, crm):
    crm.broken.add(50)
    run = foliot.start("sync-contacts", {"url": crm.url})
    run.skip("sync", handler.Page(0, next_cursor="100"), call={"name": "page", "n": 2})
    foliot.advance(seconds=2)
    assert run.steps["sync"].output == {"copied": 200}

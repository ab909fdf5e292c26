import billing
import pytest
from handler import steps


@pytest.fixture(autouse=True)
def workflows(foliot):
    foliot.load("workflow.yaml", "receipt.yaml", steps=steps)


@pytest.fixture
def mails(monkeypatch):
    subjects = []
    monkeypatch.setattr(billing, "mail", lambda address, subject: subjects.append(subject))
    return subjects


def stripe(foliot, kind, about="in_1"):
    thing = {"id": about, "subscription": "sub_1", "customer_email": "buyer@example.com"}
    return foliot.deliver("dunning", {"type": kind, "data": {"object": thing}})


def test_a_payment_ends_the_dunning_and_is_thanked_for(foliot, mails):
    run = stripe(foliot, "invoice.payment_failed").run
    foliot.advance(days=4)
    assert stripe(foliot, "invoice.payment_failed").outcome == "deduplicated"
    stripe(foliot, "invoice.paid")
    assert run.steps["collect"].output == "paid"
    assert mails == ["Invoice in_1 is unpaid"] * 2 + ["Thank you for paying invoice in_1"]


def test_an_ordinary_payment_starts_only_a_receipt(foliot):
    assert stripe(foliot, "invoice.paid").outcome == "ignored"
    assert [run.json["workflow"] for run in foliot.runs()] == ["receipt"]


def test_a_payment_that_is_reported_before_its_failure_gets_no_reminder(foliot, mails):
    stripe(foliot, "invoice.paid")
    foliot.advance(hours=2)
    assert stripe(foliot, "invoice.payment_failed").run.steps["collect"].output == "paid"
    assert mails == ["Thank you for paying invoice in_1"]


def test_the_end_of_a_subscription_stops_the_dunning_of_all_its_invoices(foliot, mails):
    runs = [stripe(foliot, "invoice.payment_failed", invoice).run for invoice in ("in_1", "in_2")]
    assert stripe(foliot, "customer.subscription.deleted", "sub_1").reply["runs"] == 2
    foliot.advance(days=30)
    assert ([run.status for run in runs], mails) == (["cancelled"] * 2, [])


def test_a_charge_that_goes_through_ends_it(foliot, monkeypatch):
    monkeypatch.setattr(billing, "charge", lambda invoice: None)
    run = stripe(foliot, "invoice.payment_failed").run
    foliot.advance(days=4)
    assert run.steps["collect"].output == "charged"


def test_after_three_reminders_the_subscription_is_suspended(foliot, mails):
    run = stripe(foliot, "invoice.payment_failed").run
    foliot.advance(days=10)
    assert (run.steps["collect"].output, len(mails)) == ("suspended", 3)

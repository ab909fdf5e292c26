import pytest
from handler import steps

from foliot.testing.harness import Harness
from foliot.testing.runs import Run


@pytest.fixture(autouse=True)
def workflows(foliot: Harness) -> None:
    foliot.load("workflow.yaml", "carrier.yaml", steps=steps)


def order(foliot: Harness, total: int = 4200, country: str = "DE") -> Run:
    buyer = {"address": {"country": country}}
    checkout = {"id": "cs_1", "amount_total": total, "customer_details": buyer}
    event = {"id": "evt_1", "type": "checkout.session.completed", "data": {"object": checkout}}
    return foliot.deliver("fulfil-order", event).run


def test_each_parcel_ships(foliot: Harness) -> None:
    run = order(foliot)
    assert run.status == "completed"
    assert [parcel["from"] for parcel in run.steps["ship"].output] == ["Leipzig", "Lyon"]


def test_a_large_order_waits_for_approval(foliot: Harness) -> None:
    run = order(foliot, total=250_000)
    assert run.steps["approve"].status == "waiting"
    run.signal("approved")
    assert (run.status, run.steps["refund"].status) == ("completed", "skipped")


def test_the_carrier_may_come_first(foliot: Harness) -> None:
    event = {"id": "1", "status": "delivered", "reference": "cs_1", "receipt": {"at": "porch"}}
    foliot.deliver("order-delivered", event)
    foliot.advance(hours=1)
    run = order(foliot, country="US")
    foliot.advance(minutes=20)
    assert run.steps["arrive"].output == {"signal": "delivered", "payload": {"at": "porch"}}


def test_an_order_that_never_arrives_is_refunded(foliot: Harness) -> None:
    run = order(foliot, country="US")
    foliot.advance(days=29)
    assert run.status == "running"
    foliot.advance(days=1)
    assert (run.status, run.steps["refund"].output["amount"]) == ("failed", 4200)

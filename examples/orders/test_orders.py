from typing import Any
from uuid import uuid4

import pytest
from handler import OVERSEAS, REFUNDED, steps

from foliot.testing.harness import Harness
from foliot.testing.runs import Run


@pytest.fixture(autouse=True)
def workflows(foliot: Harness) -> None:
    REFUNDED.clear()
    foliot.load("workflow.yaml", "carrier.yaml", steps=steps)


def checkout(
    kind: str, payment_status: str, total: int = 4200, country: str = "DE"
) -> dict[str, Any]:
    session = {
        "id": "cs_1",
        "payment_status": payment_status,
        "amount_total": total,
        "customer_details": {"address": {"country": country}},
    }
    return {"id": f"evt_{uuid4()}", "type": f"checkout.session.{kind}", "data": {"object": session}}


def order(foliot: Harness, total: int = 4200, country: str = "DE") -> Run:
    return foliot.deliver("fulfil-order", checkout("completed", "paid", total, country)).run


def test_an_order_that_is_paid_later_ships_then_and_only_once(foliot: Harness) -> None:
    unpaid = foliot.deliver("fulfil-order", checkout("completed", "unpaid"))
    assert unpaid.reply["status"] == "ignored"
    foliot.advance(days=3)
    paid = foliot.deliver("fulfil-order", checkout("async_payment_succeeded", "paid"))
    assert paid.run.steps["ship"].status == "completed"
    foliot.advance(days=1)
    again = foliot.deliver("fulfil-order", checkout("async_payment_succeeded", "paid"))
    assert again.reply["status"] == "deduplicated"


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
    assert [recalled["parcel"] for recalled in run.steps["recall"].output] == [
        shipped["parcel"] for shipped in run.steps["ship"].output
    ]


def test_a_cancelled_order_is_refunded(foliot: Harness) -> None:
    run = order(foliot, total=250_000)
    run.cancel()
    assert (run.status, run.steps["recall"].status) == ("cancelled", "skipped")
    assert "cs_1" in REFUNDED


@pytest.mark.parametrize("repair", ["redrive", "rewind", "skip"])
def test_no_repair_leaves_the_customer_with_goods_and_refund(
    foliot: Harness, monkeypatch: pytest.MonkeyPatch, repair: str
) -> None:
    run = order(foliot, country="AQ")
    assert run.status == "failed" and "cs_1" in REFUNDED

    monkeypatch.setattr("handler.OVERSEAS", OVERSEAS | {"AQ"})
    getattr(run, repair)(*([] if repair == "redrive" else ["ship"]))
    run.signal("delivered")
    assert run.status == "completed" and "cs_1" not in REFUNDED
    assert run.steps["charge"].output["paid_by"] == "saved card"

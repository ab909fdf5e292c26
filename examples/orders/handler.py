"""The shop's side of the workflow: one function for each step that Foliot pushes.

A task can arrive twice, always with the same id. A real shop passes that id on as the idempotency
key of whatever it calls; here the made-up references are derived from it.
"""

from typing import Any

from foliot_sdk import Fail, Steps, Task

HOME = {"DE", "FR"}
OVERSEAS = {"GB", "US"}

REFUNDED: set[str] = set()
"""Stands in for asking Stripe which orders have had their money back."""

steps = Steps()
app = steps.wsgi()


@steps.step
def charge(task: Task) -> dict[str, Any]:
    if task.params["order_id"] not in REFUNDED:
        return {"paid_by": "checkout"}
    REFUNDED.discard(task.params["order_id"])
    return {"paid_by": "saved card", "payment": f"payment-{task.id[-8:]}"}


@steps.step
def reserve(task: Task) -> dict[str, Any]:
    return {
        "parcels": [{"warehouse": "Leipzig"}, {"warehouse": "Lyon"}],
        "tracked": task.params["country"] in OVERSEAS,
    }


@steps.step
def ship(task: Task) -> dict[str, Any]:
    country = task.params["country"]
    if country not in HOME | OVERSEAS:
        raise Fail(f"no carrier delivers to {country}")
    return {"from": task.item["warehouse"], "parcel": f"parcel-{task.id[-8:]}"}


@steps.step
def recall(task: Task) -> dict[str, Any]:
    # By the id of the task that shipped it: a parcel may have left though no output came back.
    assert task.undoes is not None
    return {"parcel": f"parcel-{task.undoes['taskId'][-8:]}"}


@steps.step
def refund(task: Task) -> dict[str, Any]:
    REFUNDED.add(task.params["order_id"])
    return {"amount": task.params["total"], "refund": f"refund-{task.id[-8:]}"}

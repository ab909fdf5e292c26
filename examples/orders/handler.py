"""The shop's side of the workflow: one function for each step that Foliot pushes.

A task can arrive twice, always with the same `taskId`. A real shop passes that id on as the
idempotency key of whatever it calls; here the made-up references are derived from it.
"""

from typing import Any

from flask import Flask, request
from flask.typing import ResponseReturnValue
from standardwebhooks import Webhook, WebhookVerificationError

Task = dict[str, Any]

WAREHOUSES = {"DE": "Leipzig", "FR": "Lyon", "GB": "Leeds", "US": "Reno"}


class CannotBeDone(Exception):
    """Trying again would not help. Any other exception is a 500, which Foliot retries."""


def reserve(task: Task) -> dict[str, Any]:
    return {"warehouse": WAREHOUSES.get(task["params"]["country"], "Leipzig")}


def ship(task: Task) -> dict[str, Any]:
    country = task["params"]["country"]
    if country not in WAREHOUSES:
        raise CannotBeDone(f"no carrier delivers to {country}")
    warehouse = task["inputs"]["reserve"]["warehouse"]
    return {"from": warehouse, "parcel": f"parcel-{task['taskId'][-8:]}"}


def refund(task: Task) -> dict[str, Any]:
    return {"amount": task["params"]["total"], "refund": f"refund-{task['taskId'][-8:]}"}


STEPS = {"reserve": reserve, "ship": ship, "refund": refund}


def create_app(signing_secret: str) -> Flask:
    app = Flask(__name__)
    signatures = Webhook(signing_secret)

    @app.post("/tasks")
    def do_task() -> ResponseReturnValue:
        try:
            task = signatures.verify(request.get_data(), dict(request.headers))
        except (WebhookVerificationError, ValueError):
            return {"error": {"message": "the signature does not match"}}, 401
        try:
            return {"output": STEPS[task["step"]](task)}
        except CannotBeDone as reason:
            return {"error": {"message": str(reason), "retryable": False}}, 422

    return app

"""A workflow with follow-ups, and the events that it gets."""

from tests.triggers.sending import mount

LABELS = {"invoice": "params.invoice", "plan": "params.plan"}
STEPS = {"grace": {"wait": {"signal": "paid"}}}
PAID = {
    "filter": {"path": "body.type", "value": "paid"},
    "match": {"invoice": "body.invoice"},
    "signal": "paid",
    "payload": "body.data",
}
ENDED = {
    "filter": {"path": "body.type", "value": "ended"},
    "match": {"plan": "body.plan"},
    "cancel": True,
}
KEPT = {"keep_minutes": 10}


def mount_dunning(app, *follow_ups, workflow="flow", **more):
    """Returns a function that sends an event of a type, with these members."""
    options = {
        "steps": STEPS,
        "labels": LABELS,
        "filter": {"path": "body.type", "value": "failed"},
        "dedup": {"id_from": "body.id"},
        "params_map": {"invoice": "body.invoice", "plan": "body.plan"},
        "follow_ups": list(follow_ups or (PAID, ENDED)),
    }
    send = mount(app, workflow, **options | more)
    return lambda kind, **members: send({"type": kind, **members})


def signals_of(app, run_id):
    return [event for event in app.history(run_id) if event["type"] == "signal_received"]

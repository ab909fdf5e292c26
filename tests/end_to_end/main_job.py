"""A signed delivery, and the run that it must become."""

import hmac
import json
import signal
import time

SECRET = "whsec_end_to_end"

ORDERS = {
    "id": "orders",
    "trigger": {
        "type": "webhook",
        "path": "/stripe",
        "auth": {"mode": "stripe", "secret_from": "SENDER_SECRET"},
        "dedup": {"id_from": "body.id"},
        "params_map": {"event": "body.id"},
    },
    # With one attempt each, a run completes only if nothing uses one up.
    "steps": {
        "reserve": {"retry": {"max_attempts": 1}},
        "charge": {"depends_on": ["reserve"], "retry": {"max_attempts": 1}},
        "ship": {"depends_on": ["charge"], "retry": {"max_attempts": 1}},
    },
}


def settings_for(folder, handler, *workflows):
    """Writes the files, `ORDERS` unless others are given, for the app `default`."""
    files = {folder / f"{workflow['id']}.json": workflow for workflow in workflows or [ORDERS]}
    for file, workflow in files.items():
        file.write_text(json.dumps(workflow))
    return {
        "FOLIOT_PORT": "0",
        "FOLIOT_WORKFLOWS": ",".join(map(str, files)),
        "FOLIOT_HANDLER_URL": handler.url,
        "SENDER_SECRET": SECRET,
    }


def signature(signed):
    return hmac.digest(SECRET.encode(), signed, "sha256").hex()


def stripe_headers(body):
    now = int(time.time())
    return {
        "Content-Type": "application/json; charset=utf-8",
        "Stripe-Signature": f"t={now},v1={signature(b'%d.%s' % (now, body))}",
    }


def deliver(server, event_id):
    body = json.dumps({"id": event_id}).encode()
    return server.deliver("/stripe", body, stripe_headers(body))


def stop(server):
    server.process.signal(signal.SIGTERM)
    assert server.process.wait_for_exit() == 0
    assert "Traceback" not in server.process.log


def do_main_job(server, handler, api=None):
    """Stops the server at the end. `api` reads the run, where `server` has no API."""
    handler.respond = lambda task: {"output": f"{task['step']} {task['params']['event']}"}
    assert server.deliver("/stripe", {"id": "forged"}).status == 403
    run_id = deliver(server, "evt_1").expect(202)["run_id"]
    assert deliver(server, "evt_1").expect(200)["status"] == "deduplicated"

    run = (api or server).app("default").ended(run_id)
    assert (run["status"], run["steps"]["ship"]["output"]) == ("completed", "ship evt_1")
    assert [(task["runId"], task["step"], task["inputs"]) for task in handler.tasks] == [
        (run_id, "reserve", {}),
        (run_id, "charge", {"reserve": "reserve evt_1"}),
        (run_id, "ship", {"charge": "charge evt_1"}),
    ]
    stop(server)

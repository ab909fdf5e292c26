"""Senders, workers and servers that reach for the same thing at once."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from tests.end_to_end.main_job import ORDERS, deliver, settings_for, stop
from tests.support.forms import short_form_on

COPIES = 20


@pytest.mark.parametrize("workers", [1, 2])
def test_copies_of_one_delivery_make_one_run(serve, handler, tmp_path, workers):
    server = serve("--workers", workers, env=settings_for(tmp_path, handler))
    app, together = server.app("default"), Barrier(COPIES)

    def send_copy(event_id):
        together.wait()
        answer = deliver(server, event_id)
        return answer.status, answer.json["status"]

    events = [f"evt_{number}" for number in range(10)]
    with ThreadPoolExecutor(COPIES) as senders:
        for event_id in events:
            replies = Counter(senders.map(send_copy, [event_id] * COPIES))
            assert replies == {(202, "accepted"): 1, (200, "deduplicated"): COPIES - 1}

    runs = [app.ended(run["id"]) for run in app.items("/runs")]
    assert sorted(run["idempotencyKey"] for run in runs) == events
    assert {run["status"] for run in runs} == {"completed"}
    assert len(handler.received) == len(events) * len(ORDERS["steps"])


@short_form_on("postgres")
def test_two_servers_on_one_database_push_no_attempt_twice(serve, handler, tmp_path):
    # Timers and retries go through queues that both servers watch, and the join needs both sides.
    retried = {"depends_on": "nap", "retry": {"base_delay_ms": 20}}
    steps = {
        "nap": {"sleep": {"seconds": 0.05}},
        "left": retried,
        "right": retried,
        "join": {"depends_on": ["left", "right"]},
    }
    handler.respond = lambda task: (
        (503, b"", {}) if task["step"] != "join" and task["attempt"] == 1 else None
    )
    env = settings_for(tmp_path, handler, ORDERS | {"steps": steps})
    servers = [serve(env=env), serve(env=env)]

    def send(number):
        return deliver(servers[number % 2], f"evt_{number}").expect(202)["run_id"]

    with ThreadPoolExecutor(8) as senders:
        runs = list(senders.map(send, range(60)))
    app = servers[0].app("default")
    assert {app.ended(run_id)["status"] for run_id in runs} == {"completed"}
    for server in servers:
        stop(server)

    attempts = [("left", 1), ("left", 2), ("right", 1), ("right", 2), ("join", 1)]
    pushed = sorted((task["runId"], task["step"], task["attempt"]) for task in handler.tasks)
    assert pushed == sorted((run_id, *attempt) for run_id in runs for attempt in attempts)

"""What outlives a server, whether it is killed or asked to stop."""

import signal
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from urllib3.exceptions import HTTPError

from tests.end_to_end.main_job import ORDERS, deliver, settings_for
from tests.support.forms import short_form_on
from tests.support.raw import PATIENCE, head

SENDERS = 8
MOST_FROM_EACH = 250
HOLD_AFTER_PUSHES = 150
HELD = 10


def kill_under_load(server, handler, just_before):
    """Returns the run of each event sent (None if unanswered), and the pushes that were cut off."""
    sent, held, enough_held = {}, [], threading.Event()

    def hold_later_charges(task):
        if task["step"] == "charge" and len(handler.received) > HOLD_AFTER_PUSHES:
            held.append(task)
            if len(held) >= HELD:
                enough_held.set()
            handler.released.wait()

    def send_until_cut_off(sender):
        for number in range(MOST_FROM_EACH):
            event_id = f"evt_{sender}_{number}"
            sent[event_id] = None
            try:
                sent[event_id] = deliver(server, event_id).expect(202)["run_id"]
            except HTTPError:
                return

    handler.respond = hold_later_charges
    with ThreadPoolExecutor(SENDERS) as senders:
        sending = senders.map(send_until_cut_off, range(SENDERS))
        assert enough_held.wait(PATIENCE)
        just_before()
        server.kill()
        list(sending)
    handler.respond = lambda task: None
    handler.released.set()
    return sent, held


def test_after_kill_9_everything_that_was_acknowledged_completes(serve, handler, tmp_path):
    env = settings_for(tmp_path, handler)
    first = serve(env=env)
    app = first.app("default")
    app.register({"job": {"dispatch": "pull", "timeout_seconds": 600}}, "pulled")
    app.register({"nap": {"sleep": {"seconds": 5}}}, "sleepy")
    app.start(workflow="pulled")
    [claimed] = app.claim()
    asleep = {}
    sent, cut_off = kill_under_load(
        first, handler, lambda: asleep.update(app.run(app.start(workflow="sleepy")))
    )

    second = serve(env=env)
    app = second.app("default")
    # As a real sender does. The kill may have come before the commit, or between it and the reply.
    unanswered = [event_id for event_id, run_id in sent.items() if run_id is None]
    assert unanswered, "the load had ended before the kill"
    assert {deliver(second, event_id).status for event_id in unanswered} <= {200, 202}

    runs = [app.ended(run["id"]) for run in app.items("/runs?workflow=orders&limit=500")]
    assert sorted(run["idempotencyKey"] for run in runs) == sorted(sent)
    pushes = defaultdict(list)
    for task in handler.tasks:
        pushes[task["runId"], task["step"]].append(task)
    assert pushes.keys() == {(run["id"], step) for run in runs for step in ORDERS["steps"]}
    for run in runs:
        assert run["status"] == "completed"
        assert sent[run["idempotencyKey"]] in (run["id"], None)
        assert {step["attempts"] for step in run["steps"].values()} == {1}
    for copies in pushes.values():
        assert len(copies) <= 2
        assert {(task["taskId"], task["attempt"]) for task in copies} == {(copies[0]["taskId"], 1)}
    for task in cut_off:
        before, again = pushes[task["runId"], task["step"]]
        assert before["attemptToken"] != again["attemptToken"]

    assert app.claim() == []
    app.answer(claimed, output="kept").expect(200)
    job = app.ended(claimed["runId"])["steps"]["job"]
    assert (job["output"], job["attempts"]) == ("kept", 1)

    nap, woken = asleep["steps"]["nap"], app.ended(asleep["id"])["steps"]["nap"]
    assert (woken["status"], woken["startedAt"]) == ("completed", nap["startedAt"])
    assert woken["endedAt"] >= nap["waiting"]["until"]
    assert "Traceback" not in first.process.log + second.process.log


@short_form_on("sqlite")
def test_sigterm_lets_a_push_finish_records_it_and_starts_no_other(serve, handler, tmp_path):
    handler.respond = lambda task: {"output": handler.released.wait()}
    env = settings_for(tmp_path, handler)
    first = serve(env=env)
    run_id = deliver(first, "evt_1").expect(202)["run_id"]
    handler.wait_for(1)

    idle = first.process.connect()
    assert idle.send(head("/health", method="GET")).answer().status == 200
    first.process.signal(signal.SIGTERM)
    assert idle.rest() == b"", "an idle connection closes once the stop has begun"
    handler.released.set()
    assert first.process.wait_for_exit() == 0
    assert len(handler.received) == 1

    run = serve(env=env).app("default").ended(run_id)
    assert (run["status"], run["steps"]["reserve"]["output"]) == ("completed", True)
    assert [task["step"] for task in handler.tasks] == ["reserve", "charge", "ship"]

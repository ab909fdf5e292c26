"""The outside world of a fault test: a sender, a handler and a worker, which keep one log."""

import itertools
import time
from collections import deque
from contextlib import suppress

from urllib3.exceptions import HTTPError

from tests.faults.reconcile import Log, discrepancies

PATIENCE = 60

# A run with these completes only if no fault uses up an attempt.
ONCE = {"retry": {"max_attempts": 1}}
ORDER = {
    "trigger": {
        "type": "webhook",
        "path": "/order",
        "auth": {"mode": "none"},
        "dedup": {"id_from": "body.id"},
        "params_map": {"event": "body.id", "customer": "body.customer", "parcels": "body.parcels"},
    },
    "key": "params.event",
    "concurrency": {"key": "params.customer"},
    "steps": {
        "reserve": ONCE,
        "charge": {"depends_on": "reserve", "retry": {"max_attempts": 2, "base_delay_ms": 10}},
        "nap": {"sleep": {"seconds": 0.01}},
        "pack": {"for_each": "params.parcels", "limit": {"concurrency": 50}, **ONCE},
        "book": {"timeout_seconds": 600, **ONCE},
        # A claim whose reply is lost can only expire.
        "label": {
            "dispatch": "pull",
            "timeout_seconds": 2,
            "retry": {"max_attempts": 1000, "backoff": "fixed", "base_delay_ms": 10},
        },
        "invoice": {"workflow": {"id": "invoice", "params_map": {"event": "params.event"}}},
        "invoiced": {"wait": {"signal": "invoiced"}},
        "ship": {"depends_on": ["charge", "nap", "pack", "book", "label", "invoiced"], **ONCE},
    },
}
INVOICE = {
    "steps": {
        "write": ONCE,
        "tell": {
            "depends_on": "write",
            "signal": {"workflow": "order", "key": "params.event", "name": "invoiced"},
        },
    }
}


def result_of(task):
    """It names its attempt, so the run shows whose result it kept, and how many it applied."""
    return {"output": task["attemptToken"], "state": {task["attemptToken"]: True}}


class Shop:
    """Each call to Foliot may be cut off or refused, and is then kept to be made again."""

    def __init__(self, handler_url):
        self.log = Log()
        self._handler_url = handler_url
        self._numbers = itertools.count()
        self._unsent = deque()
        self._unanswered = deque()

    def open(self, foliot, app_id="shop"):
        self.app_id = app_id
        app = foliot.new_app(app_id, self._handler_url)
        app.register(workflow="invoice", **INVOICE)
        app.register(workflow="order", **ORDER)

    def respond(self, task):
        self.log.tasks.append(task)
        if task["step"] == "charge" and task["attempt"] == 1:
            return 503, b"", {}
        if task["step"] == "book":
            self._unanswered.append(task)
            return 202, b"", {}
        return result_of(task)

    def send(self, foliot):
        """An event that was never acknowledged, or else a new one. Returns the answer, if any."""
        try:
            number = self._unsent.popleft()
        except IndexError:
            number = next(self._numbers)
        event = {"id": f"evt_{number}", "customer": number // 2, "parcels": ["a", "b"]}
        answer = None
        with suppress(HTTPError):
            answer = foliot.deliver(f"/hooks/{self.app_id}/order", event)
        if answer is None or answer.status == 503:
            self._unsent.append(number)
        else:
            assert answer.status in (200, 202), answer.body
            self.log.acknowledged.append((event["id"], answer.json.get("run_id")))
        return answer

    def work(self, foliot):
        """Claim what there is, and answer that and whatever was deferred."""
        app = foliot.app(self.app_id)
        with suppress(HTTPError):
            claim = app.post("/tasks/claim", {"max": 20})
            for task in [] if claim.status == 503 else claim.expect(200)["items"]:
                self.log.tasks.append(task)
                self._unanswered.append(task)
        with suppress(IndexError):
            while self._answer(app, self._unanswered.popleft()):
                pass

    def _answer(self, app, task):
        with suppress(HTTPError):
            answer = app.answer(task, **result_of(task))
            assert answer.status in (200, 409, 503), answer.body
            if answer.status == 200:
                self.log.confirmed.append(task["attemptToken"])
            if answer.status != 503:
                return True
        self._unanswered.append(task)
        return False

    def catch_up(self, foliot):
        """One round of what is owed. Returns whether all is done."""
        for _ in range(len(self._unsent)):
            self.send(foliot)
        self.work(foliot)
        running = foliot.app(self.app_id).get("/runs?status=running&limit=1").expect(200)
        return not (self._unsent or self._unanswered or running["items"])

    def runs(self, foliot):
        app = foliot.app(self.app_id)
        return [run | {"history": app.history(run["id"])} for run in app.items("/runs?limit=500")]

    def reconcile(self, foliot):
        """Lets the work end, and holds the runs against the log. Returns them."""
        give_up_at = time.monotonic() + PATIENCE
        while not self.catch_up(foliot) and time.monotonic() < give_up_at:
            time.sleep(0.05)
        runs = self.runs(foliot)
        assert discrepancies(self.log, runs) == []
        assert not self._unsent, "Foliot still refuses deliveries"
        assert runs
        return runs

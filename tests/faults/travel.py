"""The outside world of runs that undo their work: travellers, and suppliers that keep a log."""

import itertools
import time
from collections import Counter, defaultdict, deque
from contextlib import suppress

from urllib3.exceptions import HTTPError

from tests.faults.shop import ONCE, PATIENCE

# How each kind of trip ends. One that is mended fails once, and is redriven.
ENDS = {
    "fails": ("failed", "handler_error"),
    "cancelled": ("cancelled", None),
    "late": ("failed", "run_timeout"),
    "mended": ("completed", None),
}
UNDONE_AFTER = {"flight": ("room", "transfer", "car"), "room": ("car",), "transfer": ("car",)}
TRIP = {
    "flight": ONCE,
    "room": {"depends_on": "flight", "for_each": "params.nights", **ONCE},
    "transfer": {
        "depends_on": "flight",
        "workflow": {"id": "transfer", "params_map": {"plan": "params.plan"}},
    },
    "car": {"depends_on": ["room", "transfer"], **ONCE},
    "confirm": {
        "depends_on": "car",
        "when": {"path": "params.plan", "ne": "mended"},
        "wait": {"signal": "confirmed"},
    },
    **{f"undo_{name}": {"undoes": name, **ONCE} for name in ("flight", "room", "transfer", "car")},
}
TRANSFER = {"driver": ONCE, "undo_driver": {"undoes": "driver", **ONCE}}


class Travel:
    """Each call to Foliot may be cut off or refused, and is then made again."""

    def __init__(self, handler_url):
        self.tasks, self.acknowledged = [], {}
        self._handler_url = handler_url
        self._numbers = itertools.count()
        self._unsent = deque()
        self._first_cars = {}

    def open(self, foliot):
        app = foliot.new_app("travel", self._handler_url)
        app.register(TRANSFER, "transfer")
        for plan in ENDS:
            app.register(TRIP, plan, **({"timeout_seconds": 1} if plan == "late" else {}))

    def respond(self, task):
        self.tasks.append(task)
        if task["step"].startswith("undo_"):
            time.sleep(0.01)  # So that most of a run's time, and most kills, fall in its undoing.
        is_doomed = task["step"] == "car" and task["workflow"] in ("fails", "mended")
        if (
            is_doomed
            and self._first_cars.setdefault(task["runId"], task["taskId"]) == task["taskId"]
        ):
            return 500, {"error": {"message": "no cars", "retryable": False}}, {}
        return {"output": task["taskId"]}

    def send(self, foliot):
        try:
            number = self._unsent.popleft()
        except IndexError:
            number = next(self._numbers)
        plan = list(ENDS)[number % len(ENDS)]
        body = {"workflow": plan, "params": {"plan": plan, "nights": [1, 2]}}
        with suppress(HTTPError):
            answer = foliot.app("travel").post("/runs", body | {"idempotencyKey": str(number)})
            assert answer.status in (200, 201, 503), answer.body
            if answer.status != 503:
                self.acknowledged[str(number)] = answer.json["id"]
                return
        self._unsent.append(number)

    def work(self, foliot):
        app = foliot.app("travel")
        for query, repair in (
            ("cancelled&status=running", "cancel"),
            ("mended&status=failed", "redrive"),
        ):
            with suppress(HTTPError):
                found = app.get(f"/runs?workflow={query}")
                for run in [] if found.status == 503 else found.expect(200)["items"]:
                    answer = app.post(f"/runs/{run['id']}/{repair}")
                    assert answer.status in (200, 409, 503), answer.body

    def reconcile(self, foliot):
        """Lets the work end, and holds the runs against the log. Returns them."""
        app, give_up_at = foliot.app("travel"), time.monotonic() + PATIENCE
        owed = ("/runs?status=running", "/runs?status=failed&workflow=mended")
        while self._unsent or any(app.items(query) for query in owed):
            assert time.monotonic() < give_up_at, [app.items(query) for query in owed]
            for _ in range(len(self._unsent)):
                self.send(foliot)
            self.work(foliot)
            time.sleep(0.05)
        runs = [run | {"history": app.history(run["id"])} for run in app.items("/runs?limit=500")]
        completed = {run["id"] for run in runs if run["status"] == "completed"}
        for run in runs:
            # A child can complete just before its parent stops, and its step is then cancelled.
            step = run["steps"].get("transfer")
            run["unnoticed_transfers"] = int(
                bool(step) and step["status"] == "cancelled" and step["childRunId"] in completed
            )
        trips = {run["idempotencyKey"]: run["id"] for run in runs if run["parent"] is None}
        assert trips and trips == self.acknowledged
        tasks_of = defaultdict(list)
        for task in self.tasks:
            tasks_of[task["runId"]].append(task)
        wrong = [(run, list(problems(run, tasks_of[run["id"]]))) for run in runs]
        assert not any(found for _, found in wrong), [
            (found, [task["step"] for task in tasks_of[run["id"]]], run["history"])
            for run, found in wrong
            if found
        ]
        return runs


def problems(run, tasks):
    """`tasks` are in the order in which the suppliers got them."""
    end = run["status"], run["error"] and run["error"]["class"]
    if end != ENDS.get(run["workflow"], end):
        yield f"ended as {end}"
    standing, undo_ids = {}, defaultdict(set)
    for task in tasks:
        if not task["step"].startswith("undo_"):
            if task["taskId"] in undo_ids:
                yield f"{task['step']} was sent after its undo"
            standing[task["taskId"]] = task["step"], task.get("index")
            continue
        work = task["undoes"]
        undo_ids[work["taskId"]].add(task["taskId"])
        if standing.pop(work["taskId"], None):
            for later in {step for step, _ in standing.values()} & {
                *UNDONE_AFTER.get(work["step"], ())
            }:
                yield f"{work['step']} was undone before {later}"
    if any(len(ids) > 1 for ids in undo_ids.values()):
        yield "one piece of work was undone under two task ids"

    kept = [] if run["status"] != "completed" else _whole_booking(run)
    if Counter(standing.values()) != Counter(kept):
        yield f"it is {run['status']}, and these stand: {list(standing.values())}"
    if run["parent"] is None:
        yield from _transfers(run, tasks)


def _whole_booking(run):
    if run["parent"]:
        return [("driver", None)]
    return [("flight", None), ("room", 0), ("room", 1), ("car", None)]


def _transfers(run, tasks):
    """A child that completed is undone by its parent, and any other by itself."""
    booked = sum((e["type"], e["step"]) == ("step_completed", "transfer") for e in run["history"])
    booked += run.get("unnoticed_transfers", 0)
    undone = len({task["taskId"] for task in tasks if task["step"] == "undo_transfer"})
    if booked - undone != (run["status"] == "completed"):
        yield f"{booked} transfers were booked and {undone} undone"

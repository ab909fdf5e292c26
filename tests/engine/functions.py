"""The calls that the state machine's tasks make, and what must be true of them."""

from tests.engine.calls.talking import call

_AWAITED = [
    {"sleep": {"seconds": 7}},
    {"wait": {"signals": ["go"], "timeoutSeconds": 25}},
    {"workflow": {"id": "child"}},
    {"error": {"message": "busy"}},
    {"error": {"message": "no", "retryable": False}},
    {"output": "ran"},
]


class Functions:
    def __init__(self):
        self._seen = {}

    def check(self, task):
        """What a task was sent stays, in its order, and so does its state unless it is repaired."""
        calls = task.get("calls", [])
        ended = [each["status"] in ("completed", "failed") for each in calls]
        assert ended == sorted(ended, reverse=True), calls
        completed = [each for each in calls if each["status"] == "completed"]
        if before := self._seen.get(task["taskId"]):
            assert [each for each in completed if each in before["completed"]] == before[
                "completed"
            ]
            assert before["state"] in (None, task["state"])
        state = task["state"] if calls else None
        self._seen[task["taskId"]] = {"run": task["runId"], "completed": completed, "state": state}

    def note_repair(self, run_id):
        for seen in self._seen.values():
            if seen["run"] == run_id:
                seen["state"] = None

    def next_calls(self, task, number):
        """What to record at once, and the answer that hands the task back."""
        calls = task.get("calls", [])
        due = [call(c["name"], c["n"], output=number) for c in calls if c["status"] == "due"]
        waiting = [call(c["name"], c["n"]) for c in calls if c["status"] == "waiting"]
        kinds = [kind for kind in _AWAITED if "wait" not in kind or "signals" in task]
        kinds = kinds if task["workflow"] == "flow" else _AWAITED[:1]
        new = [call(f"c{number}", n, **kinds[(number * n + n) % len(kinds)]) for n in (1, 2)]
        kept = waiting if number % 3 else []
        return due + new[:1], {"calls": kept + new[: 1 + number % 2], "resume": True}

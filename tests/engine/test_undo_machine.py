"""Failures, cancels, deadlines and repairs over random graphs, against a model of the world.

The world takes every task that is sent to have acted, and an undo to have worked when it completes.
"""

import itertools
import os
import random

import pytest

from foliot.engine.repairs import descendants
from foliot.engine.rules import flow
from foliot.engine.values import sizes
from tests.engine.calls.talking import call
from tests.engine.soundness import OPEN, downstream

EXAMPLES = int(os.environ.get("UNDO_MACHINE_EXAMPLES", 12))
RETRY = {"retry": {"max_attempts": 2, "base_delay_ms": 2000}}
KINDS = [
    RETRY,
    RETRY,
    RETRY | {"dispatch": "pull", "timeout_seconds": 1000},
    RETRY | {"for_each": "params.list", "max_parallel": 2},
    {"workflow": {"id": "kid"}},
    {"workflow": {"id": "kid"}, "for_each": "params.list", "max_parallel": 2},
    {"sleep": {"seconds": 5}},
]
RULES = ["all_success"] * 5 + ["none_failed", "one_failed", "all_done"]
CONDITIONS = [{"path": "params.no", "exists": True}, {"path": "state.off", "exists": False}]
KID = {"work": RETRY, "more": RETRY | {"depends_on": "work"}, "un_work": RETRY | {"undoes": "work"}}
ANSWERS = ["ok"] * 6 + ["fatal", "retry", "cut", "nap", "child", "patch"]

_app_numbers = itertools.count()


def random_graph(chance):
    graph = {}
    for place in range(chance.randint(2, 5)):
        step, earlier = dict(chance.choice(KINDS)), [f"s{n}" for n in range(place)]
        if before := chance.sample(earlier, min(place, chance.choice([0, 1, 1, 1, 2]))):
            step |= {"depends_on": before, "trigger_rule": chance.choice(RULES)}
        if chance.random() < 0.15:
            step["when"] = chance.choice(CONDITIONS)
        if chance.random() < 0.1:
            step["continue_on_error"] = True
        graph[f"s{place}"] = step
        if "sleep" not in step and chance.random() < 0.75:
            graph[f"un_s{place}"] = RETRY | {"undoes": f"s{place}"}
    return graph


class Trial:
    def __init__(self, local, seed):
        self.local, self.chance = local, random.Random(seed)
        self.app = local.new_app(f"undo{next(_app_numbers)}")
        self.graph = random_graph(self.chance)
        self.more = {"timeout_seconds": 60} if self.chance.random() < 0.3 else {}
        self.more |= {"concurrency": {}} if self.chance.random() < 0.2 else {}
        self.app.register(KID, "kid")
        self.app.register(self.graph, **self.more)
        self.id = self.app.start({"list": [0, 1, 2]})
        self.log = [self.graph, self.more]
        self.out, self.tokens = [], set()
        self.standing = {}
        """The effects that have an undo and are not undone: by task id, each task."""
        self.undone = set()
        self.last = {}
        self.plan, self.sent = None, set()

    # The world

    def receive(self):
        pushed = [task for task in self.local.pushes() if task["appId"] == self.app.id]
        for task in pushed + self.app.claim(max=10):
            if task["attemptToken"] not in self.tokens:
                self.tokens.add(task["attemptToken"])
                self.out.append(task)
                self.on_sent(task)
        self.run = self.app.run(self.id)
        if (self.run["undoing"] or {}).get("cause") == "timeout" or self.error == "run_timeout":
            self.plan = None  # A deadline is no outcome of a step.

    @property
    def error(self):
        return (self.run["error"] or {}).get("class")

    def on_sent(self, task):
        name, is_root = task["step"], task["runId"] == self.id
        if is_root and self.plan is not None:
            assert self.plan.get(name) in ("run", "may_run"), f"{name} was not in the plan"
            self.sent.add(name)
        if "undoes" not in task:
            assert task["taskId"] not in self.undone, "work that was undone is sent as a new task"
            self.last[task["runId"], name, task.get("index")] = task["taskId"]
            if f"un_{name}" in (self.graph if is_root else KID):
                self.standing[task["taskId"]] = task
        elif is_root and task["attempt"] == 1 and not self.was_repaired_while_undoing:
            steps = self.app.run(self.id)["steps"]
            for later in downstream(self.graph, task["undoes"]["step"]) - {task["undoes"]["step"]}:
                assert steps.get(f"un_{later}", {}).get("status") not in OPEN, "out of order"
            assert all(steps[each]["status"] not in OPEN for each in steps if each[0] == "s")

    was_repaired_while_undoing = False

    def answer(self, how):
        task = self.out.pop(self.chance.randrange(len(self.out)))
        self.log.append(f"{how} {task['workflow']}.{task['step']} {task.get('index')}")
        is_pulled = task["workflow"] == "flow" and "dispatch" in self.graph[task["step"]]
        n = len(task.get("calls", [])) + 1
        body = {
            "nap": {"calls": [call("nap", n, sleep={"seconds": 3})], "resume": True},
            "child": {"calls": [call("kid", n, workflow={"id": "kid"})], "resume": True},
            "patch": {"state": {"off": True}},
            "ok": {},
        }.get(how if task["workflow"] == "flow" or how != "child" else "ok")
        error = {"message": "no", "retryable": how != "fatal"}
        if body is not None and "resume" not in body and "undoes" in task:
            self.undone.add(task["undoes"]["taskId"])
            self.standing.pop(task["undoes"]["taskId"], None)
        if is_pulled:
            reply = (
                self.app.answer(task, "fail", error=error)
                if body is None
                else self.app.answer(task, **body)
            )
            assert reply.status in (200, 409)
        elif how == "cut":
            self.local.end_push(task, "interrupted")
        elif body is None:
            self.local.reply(task, 500, {"error": error})
        else:
            self.local.complete(task, **body)

    # People

    def repair(self):
        chance, steps = self.chance, self.run["steps"]
        failed = [name for name, step in steps.items() if step["status"] == "failed"]
        name = chance.choice(failed if failed and chance.random() < 0.6 else list(steps))
        part = {"step": name} | ({"index": chance.randrange(3)} if chance.random() < 0.3 else {})
        if steps[name]["calls"] and chance.random() < 0.7:
            first = self.app.items(f"/runs/{self.id}/steps/{name}/calls")
            part = (
                {"step": name, "call": call(first[-1]["name"], first[-1]["n"])} if first else part
            )
        action, body = chance.choice(
            [("redrive", {})] * 3
            + [("rewind", part), ("skip", part), ("skip", part)]
            + [("cancel", {}), ("cancel", {}), ("cancel", {"undo": False})]
            * (self.run["status"] == "running")
        )
        self.log.append(f"{action} {body}")
        preview = self.app.post(f"/runs/{self.id}/{action}", body | {"dryRun": True})
        reply = self.app.post(f"/runs/{self.id}/{action}", body)
        assert (reply.status, reply.json) == (preview.status, preview.json)
        if reply.status != 200:
            assert reply.status in (400, 409), reply.json
            return
        self.was_repaired_while_undoing = bool(self.run["undoing"] or self.error == "undo_failed")
        self.plan, self.sent = {each["step"]: each["action"] for each in reply.json["plan"]}, set()
        self.planned_items = {each["step"]: each["items"] for each in reply.json["plan"]}
        self.log.append(self.plan)
        # What a person was warned of, or chose, is no fault of the engine's.
        excused = {each["step"] for each in reply.json["warnings"] if each["code"] == "not_undone"}
        excused |= {name.removeprefix("un_")} if action == "skip" and name[0] == "u" else set()
        for task_id, task in list(self.standing.items()):
            is_root = task["runId"] == self.id
            if (is_root and task["step"] in excused) or (not is_root and body.get("undo") is False):
                del self.standing[task_id]

    # What must hold

    def check_the_end(self):
        run, steps = self.run, self.run["steps"]
        assert all(step["status"] not in OPEN for step in steps.values())
        for name, action in (self.plan or {}).items():
            spec = self.graph[name]
            is_task = "retry" in spec and self.planned_items[name] != 0
            if action == "run" and is_task:
                assert name in self.sent, f"{name} was planned to run"
            if action == "run":
                assert steps[name]["status"] != "skipped", f"{name} was planned to run"
            if action == "skip":
                assert steps[name]["status"] in ("skipped", "cancelled")
        if run["status"] == "completed":
            for (run_id, name, index), task_id in self.last.items():
                if run_id == self.id and task_id in self.undone:
                    assert self.part(name, index)["status"] == "skipped", f"{name} stands undone"
        elif self.error != "undo_failed":
            left = [task["step"] for task in self.standing.values() if task["runId"] == self.id]
            assert left == [], "not undone"

    def part(self, name, index):
        step = self.run["steps"][name]
        if index is None or step["status"] == "skipped":
            return step
        return self.app.items(f"/runs/{self.id}/steps/{name}/items")[index]

    def check_children(self):
        for kid in self.app.items("/runs?workflow=kid"):
            assert kid["status"] != "running"
            if kid["status"] != "completed" and (kid["error"] or {}).get("class") != "undo_failed":
                assert [t for t in self.standing.values() if t["runId"] == kid["id"]] == []

    def play(self):
        for turn in range(400):
            self.receive()
            is_winding_up, has_ended = turn >= 30, self.run["status"] != "running"
            if has_ended:
                self.check_the_end()
            if is_winding_up and has_ended and not self.out:
                if not self.app.items("/runs?status=running"):
                    self.check_children()
                    return
                self.local.advance(5)
            elif not is_winding_up and self.chance.random() < (0.7 if has_ended else 0.12):
                self.repair()
            elif self.out and (is_winding_up or self.chance.random() < 0.9):
                self.answer("ok" if is_winding_up else self.chance.choice(ANSWERS))
            else:
                self.local.advance(self.chance.choice([3, 5, 31]))
        raise AssertionError("the run never ends")


@pytest.mark.timeout(20 * EXAMPLES)
@pytest.mark.parametrize("size", ["small", "as if large"])
def test_undoing_and_plans_keep_their_promises(local, fresh_seed, size, monkeypatch):
    if size == "as if large":
        monkeypatch.setattr(flow, "MAX_EFFORT", 0)
        monkeypatch.setattr(descendants, "ROWS_AT_ONCE", 0)
        monkeypatch.setattr(sizes, "SMALL_BYTES", 0)
    for example in range(EXAMPLES):
        trial = Trial(local, f"{fresh_seed} {size} {example}")
        try:
            trial.play()
        except Exception as error:
            error.add_note("\n".join(map(str, [f"Example {example}:", *trial.log, trial.run])))
            raise

"""Answers, calls, expiry, signals, ticks, pauses and repairs, mixed over random graphs."""

import itertools
import json
import os
import random

import hypothesis
import pytest
from hypothesis import HealthCheck, Phase, note, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from foliot.common import jsonparts
from foliot.common.clock import MINUTE, format_time, parse_time
from foliot.engine import views
from foliot.engine.repairs import descendants
from foliot.engine.rules import flow
from foliot.engine.values import sizes
from foliot.store.db.transaction import Statement
from foliot.store.runs import runs
from tests.engine import soundness
from tests.engine.functions import Functions
from tests.engine.graphs import LIMIT, workflows

EXAMPLES = int(os.environ.get("STATE_MACHINE_EXAMPLES", 10))

ENDINGS = ["fatal", "ok", "retry", "ok", "defer", "cut", "calls", "calls", "calls"]
RUN_IDS = Statement("SELECT id FROM run WHERE app_id = :app_id ORDER BY id DESC")
SCHEDULE = {"cron": "* * * * *", "params": {"key": "k", "list": [0]}}


def slot(task):
    return task["runId"], task["step"], task.get("index")


def is_root(run):
    return run["parent"] is None


class Runs(RuleBasedStateMachine):
    local = None
    app_numbers = itertools.count()

    def __init__(self):
        super().__init__()
        self.local.now += MINUTE - self.local.now % MINUTE + 59_500
        self.app = self.local.new_app(f"app{next(self.app_numbers)}")
        self.graphs = {("child", 1): {"work": {"retry": {"max_attempts": 1}}}}
        self.app.register(self.graphs["child", 1], workflow="child")
        self.runs = {}
        self.unanswered = []
        self.newest = {}
        self.task_ids = {}
        self.spent_task_ids = set()
        self.tokens = set()
        self.turns = itertools.count()
        self.paused = set()
        self.repaired = set()
        self.counted = {}
        self.outputs = itertools.count()
        self.functions = Functions()

    # What the test knows

    def read_runs(self):
        """Newest first. Past the API, whose requests would take most of the test's time."""

        def read(tx):
            records = (runs.get(tx, row[0]) for row in tx.run(RUN_IDS, app_id=self.app.id))
            shown = {r.uuid: views.run_view(tx, self.local.engine.catalog, r) for r in records}
            return json.loads(jsonparts.encode(shown))

        return self.local.store.read(read)

    def spec(self, task):
        return self.graphs[task["workflow"], task["version"]][task["step"]]

    def receive(self, tasks):
        for task in tasks:
            if task["attemptToken"] not in self.tokens:
                assert (task["workflow"], task["step"]) not in self.paused
                assert task["taskId"] not in self.spent_task_ids, "finished or rewound work is new"
                assert self.task_ids.setdefault(task["taskId"], slot(task)) == slot(task)
                if task["attempt"] > 1:
                    assert task["taskId"] == self.newest[slot(task)]["taskId"]
                self.functions.check(task)
                self.tokens.add(task["attemptToken"])
                self.newest[slot(task)] = task
                self.unanswered.append(task | {"since": self.local.now})

    def catch_up(self):
        # An example that failed leaves its pushes behind.
        self.receive(task for task in self.local.pushes() if task["appId"] == self.app.id)
        self.runs = self.read_runs()

    def graph(self, run):
        return self.graphs[run["workflow"], run["version"]]

    def items(self, run, name):
        return self.app.items(f"/runs/{run['id']}/steps/{name}/items")

    def part(self, task):
        """The step or item of a task, if it still exists."""
        run = self.runs[task["runId"]]
        step = run["steps"].get(task["step"])
        if step is None or "index" not in task:
            return step if step and not step["items"] else None
        return next((i for i in self.items(run, task["step"]) if i["index"] == task["index"]), None)

    def pick_run(self, pick, *statuses):
        """Mostly a root, and if possible one in these statuses."""
        some = [run for run in self.runs.values() if is_root(run) or pick % 4 == 3]
        some = [run for run in some if run["status"] in statuses and pick % 7 != 6] or some
        return some[pick // 4 % len(some)]

    def scheduled(self):
        """Newest first."""
        return [run for run in self.runs.values() if run["idempotencyKey"]]

    # What happens

    @initialize(
        steps=workflows(),
        queue=st.sampled_from([None, None, "all", "latest"]),
        overlap=st.sampled_from(["skip", None, "allow"]),
    )
    def begin(self, steps, queue, overlap):
        self.more = {"key": "params.key"} | ({"concurrency": {"queue": queue}} if queue else {})
        if overlap:
            self.more["schedule"] = SCHEDULE | {"overlap": overlap}
        self.register(steps)
        self.start(3)
        self.catch_up()
        self.time_passes(1)  # Past the first tick.

    @rule(seed=st.integers(), data=st.data())
    def something_happens(self, seed, data):
        """One rule, because Hypothesis leaves some of several out of each of the few examples."""
        chance = random.Random(f"{seed} {next(self.turns)}")
        pick, which = chance.randrange(1000), chance.randrange(1000)
        answers = [(chance.randrange(1000), chance.choice(ENDINGS)) for _ in range(1 + which % 3)]
        action, *arguments = chance.choice(
            [(self.answers, answers)] * 4
            + [(self.time_passes, chance.choice([1, 6, 11, 31, 60]))] * 2
            + [
                (self.start, which % 4),
                (self.signal, pick, chance.choice(["go", "go", "stop"])),
                (self.pause_or_resume, pick),
                (self.cancel, pick),
                (self.redrive, pick),
                (self.redrive_onto_a_new_version, pick, data, which % 2),
                (self.rewind, pick, which),
                (self.skip, pick, which, chance.choice([None, 0, 1, 2])),
                (self.repair_a_call, pick, which, chance.choice(["rewind", "skip"])),
                (self.edit_state, pick, chance.choice([True, None])),
            ]
        )
        note(f"{action.__name__}{arguments}")
        action(*arguments)

    def register(self, steps):
        self.graphs["flow", self.app.register(steps, **self.more)["version"]] = steps

    def start(self, items):
        if sum(map(is_root, self.runs.values())) < 4:
            self.app.start({"key": "k", "list": list(range(items))})

    def time_passes(self, seconds):
        before, minute = self.scheduled(), self.local.now // MINUTE
        self.local.advance(seconds)
        self.catch_up()
        overlap = self.more.get("schedule", {}).get("overlap")
        new = [run["idempotencyKey"] for run in self.scheduled()][: -len(before) or None]
        tick = [f"schedule:{format_time(self.local.now // MINUTE * MINUTE)}"]
        if overlap is None or minute == self.local.now // MINUTE:
            assert new == []
        elif overlap == "allow" or not before or before[0]["status"] != "running":
            assert new == tick
        else:
            assert new == [] or (new == tick and self.runs[before[0]["id"]]["status"] != "running")

    def claim(self):
        self.receive(self.app.claim(max=3))
        self.catch_up()

    def answers(self, answers):
        self.claim()
        for pick, how in answers:
            if self.unanswered:
                self.answer(self.unanswered.pop(pick % len(self.unanswered)), how)
                self.catch_up()

    def answer(self, task, how):
        pushed = self.spec(task).get("dispatch") != "pull" and not task.get("deferred")
        error = {"message": "no", "retryable": how != "fatal"}
        output, before = next(self.outputs), self.part(task)
        is_current = (
            self.newest[slot(task)]["attemptToken"] == task["attemptToken"]
            and before is not None
            and before["status"] == "running"
        )
        if how == "calls":
            recorded, answer = self.functions.next_calls(task, output)
            self.app.answer(task, "calls", calls=recorded).expect(200 if is_current else 409)
            if pushed:
                self.local.complete(task, **answer)
            else:
                self.app.answer(task, **answer).expect(200 if is_current else 409)
        elif pushed and how == "defer":
            self.local.reply(task, 202)
            self.unanswered.append(task | {"deferred": True})
        elif pushed and how == "cut":
            self.local.end_push(task, "interrupted")
        elif pushed and how == "ok":
            self.local.complete(task, output=output)
        elif pushed:
            self.local.reply(task, 500, {"error": error})
        elif how == "ok":
            self.app.answer(task, output=output).expect(200 if is_current else 409)
        else:
            self.app.answer(task, "fail", error=error).expect(200 if is_current else 409)

        run_before, self.runs = self.runs[task["runId"]], self.read_runs()
        if not is_current:
            assert self.results(self.runs[task["runId"]]) == self.results(run_before)
        elif how == "ok":
            after = self.part(task)
            assert (after["status"], after["output"]) == ("completed", output)
            self.spent_task_ids.add(task["taskId"])

    @staticmethod
    def results(run):
        """All but why it waits, which the end of even a stale attempt can change."""
        return run | {
            "steps": {name: step | {"waiting": None} for name, step in run["steps"].items()}
        }

    def signal(self, pick, name):
        answer = self.app.post(f"/runs/{self.pick_run(pick, 'running')['id']}/signals/{name}")
        assert answer.status in (202, 400, 409)

    def pause_or_resume(self, pick):
        names = sorted(
            {name for run in self.runs.values() if is_root(run) for name in run["steps"]}
        )
        step = names[pick % len(names)]
        verb = "resume" if ("flow", step) in self.paused else "pause"
        if self.app.post(f"/workflows/flow/steps/{step}/{verb}").status == 200:
            self.paused ^= {("flow", step)}

    def cancel(self, pick):
        self.repair(self.pick_run(pick, "running"), "cancel")

    def redrive(self, pick):
        run = self.pick_run(pick, "failed", "cancelled")
        if after := self.repair(run, "redrive"):
            soundness.redrive_kept_good_work_and_no_failure(self.graph(run), run, after)

    def redrive_onto_a_new_version(self, pick, data, cancel_first):
        self.register(data.draw(workflows()))
        run = self.pick_run(pick, "running", "failed", "cancelled")
        if cancel_first:
            self.repair(run, "cancel")
            self.catch_up()
        self.repair(run, "redrive", version="latest")

    def rewind(self, pick, which):
        run = self.pick_run(pick)
        name = list(run["steps"])[which % len(run["steps"])]
        assert self.repair(run, "rewind", step=name)
        rewound = soundness.downstream(self.graph(run), name)
        for task_id, (run_id, step, _) in self.task_ids.items():
            if run_id == run["id"] and step in rewound:
                self.spent_task_ids.add(task_id)

    def skip(self, pick, which, index):
        run = self.pick_run(pick)
        steps = list(run["steps"].items())
        likely = [pair for pair in steps if pair[1]["status"] in ("failed", "waiting", "running")]
        name, step = (likely or steps)[which % len(likely or steps)]
        self.repair(
            run, "skip", step=name, index=index if step["items"] else None, output="by hand"
        )

    def repair_a_call(self, pick, which, action):
        run = self.pick_run(pick)
        functions = [task for task in self.newest.values() if task["runId"] == run["id"]]
        if calls := [(task, call) for task in functions for call in task.get("calls", ())]:
            task, call = calls[which % len(calls)]
            named = {"name": call["name"], "n": call["n"]}
            self.repair(run, action, step=task["step"], index=task.get("index"), call=named)

    def edit_state(self, pick, off):
        self.repair(self.pick_run(pick), "state", patch={"off": off})

    def repair(self, run, action, **body):
        send = self.app.patch if action == "state" else self.app.post
        history = self.app.history(run["id"])
        self.repaired.add(run["id"])
        self.functions.note_repair(run["id"])
        preview = send(f"/runs/{run['id']}/{action}", body | {"dryRun": True})
        assert (self.read_runs(), self.app.history(run["id"])) == (self.runs, history)
        real = send(f"/runs/{run['id']}/{action}", body)
        assert (real.status, real.json) == (preview.status, preview.json)
        if real.status != 200:
            assert real.status in (400, 409)
            assert self.read_runs() == self.runs
        return real.json.get("run")

    # What must hold

    @invariant()
    def all_is_well(self):
        self.catch_up()
        for run in self.runs.values():
            graph = self.graph(run)
            soundness.steps_began_only_when_allowed(graph, run)
            soundness.says_what_it_waits_for(graph, run)
            soundness.waits_for_nothing_that_has_come(run, self.runs, self.paused, self.local.now)
            soundness.is_wanted_by_its_parent(run, self.runs, self.repaired)
            for name, step in run["steps"].items():
                if step["items"] and step != self.counted.get((run["id"], name)):
                    self.counted[run["id"], name] = step
                    soundness.items_add_up(graph[name], step, self.items(run, name))
        self.limits_hold()

    def limits_hold(self):
        def is_out(task):
            spec, age = self.spec(task), self.local.now - task["since"]
            in_time = self.local.now < parse_time(task["deadline"])
            is_heard = age < 1000 * spec.get("heartbeat_seconds", 99)
            return spec.get("limit") == LIMIT and in_time and is_heard

        assert sum(map(is_out, self.unanswered)) <= LIMIT["concurrency"]
        if "concurrency" in self.more:
            under_way = {
                run["id"]
                for run in self.runs.values()
                if is_root(run) and any(map(soundness.is_under_way, run["steps"].values()))
            }
            assert len(under_way) <= 1

    def teardown(self):
        """Every run has something that will move it: left in good hands, they all end."""
        self.app.delete("/workflows/flow").expect(204)
        for _, step in self.paused:
            self.app.post(f"/workflows/flow/steps/{step}/resume").expect(200)
        self.paused.clear()
        for _ in range(100):
            self.claim()
            if not self.unanswered and all(
                run["status"] != "running" for run in self.runs.values()
            ):
                return
            if self.unanswered:
                self.answer(self.unanswered.pop(0), "ok")
            else:
                self.local.advance(31)
        raise AssertionError(f"some runs never end: {self.runs}")


@pytest.mark.timeout(20 * EXAMPLES)
@pytest.mark.parametrize("size", ["small", "as if large"])
def test_runs_stay_sound_whatever_happens_to_them(local, fresh_seed, size, monkeypatch):
    if size == "as if large":  # Every change is made in parts, and every task is read afterwards.
        monkeypatch.setattr(flow, "MAX_EFFORT", 0)
        monkeypatch.setattr(descendants, "ROWS_AT_ONCE", 0)
        monkeypatch.setattr(sizes, "SMALL_BYTES", 0)
    Runs.local = local
    machine = Runs
    if fresh_seed is not None:
        # Pytest shows this with a failure. A seed wins over `derandomize`.
        repeat = f"tests/engine/test_state_machine.py --seed {fresh_seed} --seeds 1"
        print(f"To repeat: make test ARGS='{repeat}'")
        machine = hypothesis.seed(fresh_seed)(type("Runs", (Runs,), {}))
    run_state_machine_as_test(
        machine,
        settings=settings(
            max_examples=EXAMPLES,
            stateful_step_count=30,
            derandomize=True,
            database=None,
            deadline=None,
            report_multiple_bugs=False,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )

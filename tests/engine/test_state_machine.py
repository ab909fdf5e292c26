"""Answers, expiry, signals, pauses and repairs, mixed at random over random graphs."""

import itertools
import os

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from foliot.clock import parse_time
from tests.engine.graphs import LIMIT, NAMES, workflows

OPEN = ("pending", "waiting", "running")
picks = st.integers(0, 1000)


def outcome(step):
    cause = (step["skipped"] or {}).get("cause")
    if step["status"] == "completed" or cause == "by_hand":
        return "completed"
    return "skipped" if cause in ("condition", "rule") else "failed"


def rule_allows(trigger_rule, outcomes):
    return {
        "all_success": outcomes <= {"completed"},
        "none_failed": "failed" not in outcomes,
        "one_failed": "failed" in outcomes,
        "all_done": True,
    }[trigger_rule]


def slot(task):
    return task["runId"], task["step"], task.get("index")


def is_under_way(step):
    reason = (step["waiting"] or {}).get("reason")
    return step["status"] in ("waiting", "running") and reason != "concurrency"


class Runs(RuleBasedStateMachine):
    local = None
    app_numbers = itertools.count()

    def __init__(self):
        super().__init__()
        self.app = self.local.new_app(f"app{next(self.app_numbers)}")
        self.graphs = {("child", 1): {"work": {"retry": {"max_attempts": 1}}}}
        self.app.register(self.graphs["child", 1], workflow="child")
        self.runs = {}
        self.unanswered = []
        self.newest = {}
        self.tokens = set()
        self.paused = set()
        self.outputs = itertools.count()

    # What the test knows

    def read_runs(self):
        return {run["id"]: run for run in self.app.items("/runs?limit=500")}

    def spec(self, task):
        return self.graphs[task["workflow"], task["version"]][task["step"]]

    def receive(self, tasks):
        for task in tasks:
            if task["attemptToken"] not in self.tokens:
                assert (task["workflow"], task["step"]) not in self.paused
                self.tokens.add(task["attemptToken"])
                self.newest[slot(task)] = task["attemptToken"]
                self.unanswered.append(task | {"since": self.local.now})

    def catch_up(self):
        self.receive(self.local.pushes())
        self.runs = self.read_runs()

    def pick_run(self, pick):
        runs = sorted(
            self.runs.values(),
            key=lambda run: (run["parent"] is not None, run["params"].get("n", 0)),
        )
        return runs[pick % len(runs)]

    # What happens

    @initialize(steps=workflows(), queue=st.sampled_from([None, None, "all", "latest"]))
    def begin(self, steps, queue):
        self.more = {"key": "params.key"} | ({"concurrency": {"queue": queue}} if queue else {})
        self.register(steps)
        self.start(3)

    @rule(steps=workflows())
    def register(self, steps):
        self.graphs["flow", self.app.register(steps, **self.more)["version"]] = steps

    @precondition(lambda self: sum(run["parent"] is None for run in self.runs.values()) < 3)
    @rule(items=st.integers(0, 3))
    def start(self, items):
        self.app.start({"n": len(self.runs), "key": "k", "list": list(range(items))})

    @rule(seconds=st.sampled_from([1, 6, 11, 31]))
    def time_passes(self, seconds):
        self.local.advance(seconds)

    @rule()
    def claim(self):
        self.receive(self.app.claim(max=3))

    @precondition(lambda self: self.unanswered)
    @rule(
        answers=st.lists(
            st.tuples(picks, st.sampled_from(["ok", "ok", "retry", "fatal", "defer", "cut"])),
            min_size=1,
            max_size=3,
        )
    )
    def answers(self, answers):
        for pick, how in answers:
            if self.unanswered:
                self.answer(self.unanswered.pop(pick % len(self.unanswered)), how)
                self.catch_up()

    def answer(self, task, how):
        pushed = self.spec(task).get("dispatch") != "pull" and not task.get("deferred")
        error = {"message": "no", "retryable": how != "fatal"}
        if pushed and how == "defer":
            self.local.reply(task, 202)
            self.unanswered.append(task | {"deferred": True})
        elif pushed and how == "cut":
            self.local.end_push(task, "interrupted")
        elif pushed:
            self.local.reply(
                task,
                *(
                    (200, {"output": next(self.outputs)})
                    if how == "ok"
                    else (500, {"error": error})
                ),
            )
        elif how == "ok":
            assert self.app.answer(task, output=next(self.outputs)).status in (200, 409)
        else:
            assert self.app.answer(task, "fail", error=error).status in (200, 409)

        before = self.runs[task["runId"]]
        was_running = before["steps"].get(task["step"], {}).get("status") == "running"
        if self.newest[slot(task)] != task["attemptToken"] or not was_running:
            assert self.results(self.app.run(task["runId"])) == self.results(before)

    @staticmethod
    def results(run):
        """All but why it waits, which the end of even a stale attempt can change."""
        return run | {
            "steps": {name: step | {"waiting": None} for name, step in run["steps"].items()}
        }

    @rule(pick=picks, name=st.sampled_from(["go", "go", "stop"]))
    def signal(self, pick, name):
        answer = self.app.post(f"/runs/{self.pick_run(pick)['id']}/signals/{name}")
        assert answer.status in (202, 400, 409)

    @rule(step=st.sampled_from(NAMES))
    def pause_or_resume(self, step):
        verb = "resume" if ("flow", step) in self.paused else "pause"
        if self.app.post(f"/workflows/flow/steps/{step}/{verb}").status == 200:
            self.paused ^= {("flow", step)}

    @rule(pick=picks)
    def cancel(self, pick):
        self.repair(self.pick_run(pick), "cancel")

    @rule(pick=picks, version=st.sampled_from([None, "latest"]))
    def redrive(self, pick, version):
        self.repair(self.pick_run(pick), "redrive", version=version)

    @rule(pick=picks, which=picks)
    def rewind(self, pick, which):
        run = self.pick_run(pick)
        self.repair(run, "rewind", step=list(run["steps"])[which % len(run["steps"])])

    @rule(pick=picks, which=picks, index=st.none() | st.integers(0, 2))
    def skip(self, pick, which, index):
        run = self.pick_run(pick)
        name, step = list(run["steps"].items())[which % len(run["steps"])]
        self.repair(
            run, "skip", step=name, index=index if step["items"] else None, output="by hand"
        )

    @rule(pick=picks, off=st.sampled_from([True, None]))
    def edit_state(self, pick, off):
        self.repair(self.pick_run(pick), "state", patch={"off": off})

    def repair(self, run, action, **body):
        send = self.app.patch if action == "state" else self.app.post
        history = self.app.history(run["id"])
        preview = send(f"/runs/{run['id']}/{action}", body | {"dryRun": True})
        assert (self.read_runs(), self.app.history(run["id"])) == (self.runs, history)
        real = send(f"/runs/{run['id']}/{action}", body)
        assert (real.status, real.json) == (preview.status, preview.json)
        if real.status != 200:
            assert real.status in (400, 409)
            assert self.read_runs() == self.runs

    # What must hold

    @invariant()
    def all_is_well(self):
        self.catch_up()
        for run in self.runs.values():
            self.steps_began_only_when_allowed(run)
            self.says_what_it_waits_for(run)
        self.limits_hold()

    def steps_began_only_when_allowed(self, run):
        for name, spec in self.graphs[run["workflow"], run["version"]].items():
            if is_under_way(run["steps"][name]):
                before = [run["steps"][other] for other in spec.get("depends_on", [])]
                assert all(step["status"] not in OPEN for step in before), run
                assert rule_allows(
                    spec.get("trigger_rule", "all_success"), set(map(outcome, before))
                ), run

    def says_what_it_waits_for(self, run):
        graph = self.graphs[run["workflow"], run["version"]]
        open_steps = [step for step in run["steps"].values() if step["status"] in OPEN]
        assert bool(open_steps) == (run["status"] == "running"), run
        assert all(step["status"] == "running" or step["waiting"] for step in open_steps), run
        assert not open_steps or any(step["status"] != "pending" for step in open_steps), run
        if run["status"] in ("completed", "failed"):
            fatal = [
                name
                for name, step in run["steps"].items()
                if step["status"] == "failed" and not graph[name].get("continue_on_error")
            ]
            assert bool(fatal) == (run["status"] == "failed"), run

    def limits_hold(self):
        def is_out(task):
            spec, age = self.spec(task), self.local.now - task["since"]
            in_time = self.local.now < parse_time(task["deadline"])
            return "limit" in spec and in_time and age < 1000 * spec.get("heartbeat_seconds", 99)

        assert sum(map(is_out, self.unanswered)) <= LIMIT["concurrency"]
        if "concurrency" in self.more:
            roots = [run for run in self.runs.values() if run["parent"] is None]
            assert sum(any(map(is_under_way, run["steps"].values())) for run in roots) <= 1

    def teardown(self):
        """Every run has something that will move it: left in good hands, they all end."""
        for _, step in self.paused:
            self.app.post(f"/workflows/flow/steps/{step}/resume").expect(200)
        self.paused.clear()
        for _ in range(100):
            self.claim()
            self.catch_up()
            if not self.unanswered and all(
                run["status"] != "running" for run in self.runs.values()
            ):
                return
            if self.unanswered:
                self.answer(self.unanswered.pop(0), "ok")
            else:
                self.local.advance(31)
        raise AssertionError(f"some runs never end: {self.runs}")


def test_runs_stay_sound_whatever_happens_to_them(local):
    Runs.local = local
    run_state_machine_as_test(
        Runs,
        settings=settings(
            max_examples=int(os.environ.get("STATE_MACHINE_EXAMPLES", 25)),
            stateful_step_count=30,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )

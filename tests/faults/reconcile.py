"""Holds what Foliot says of its runs against what the outside world saw."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

ENDINGS = ("step_completed", "step_failed", "run_completed", "run_failed")


@dataclass
class Log:
    acknowledged: list = field(default_factory=list)
    """The event and, if the reply named it, the run of each delivery that got a 2xx."""
    tasks: list = field(default_factory=list)
    """Each that was pushed or claimed."""
    confirmed: list = field(default_factory=list)
    """The token of each answer that got a 200."""


def discrepancies(log, runs):
    """`runs` are as the API lists them, each with its `history`."""
    tasks_of = defaultdict(list)
    for task in log.tasks:
        tasks_of[task["runId"]].append(task)
    found = [*_lost(log, runs), *_started_twice(log, runs)]
    for run in runs:
        problems = (
            [*_results(run, tasks_of[run["id"]]), *_attempts(run, tasks_of[run["id"]])]
            if run["status"] == "completed"
            else [f"not completed: it is {run['status']}, with the steps {run['steps']}"]
        )
        found += [f"{problem} (run {run['id']})" for problem in problems]
    return found


def _lost(log, runs):
    roots = {run["idempotencyKey"]: run["id"] for run in runs if run["parent"] is None}
    for event, run_id in log.acknowledged:
        if event not in roots or run_id not in (None, roots[event]):
            yield f"lost: {event} was acknowledged, as run {run_id}"
    for run_id in {task["runId"] for task in log.tasks} - {run["id"] for run in runs}:
        yield f"lost: the handler worked for run {run_id}"
    for token in set(log.confirmed) - {token for run in runs for token in run["state"]}:
        yield f"lost: the answer of attempt {token} was confirmed"


def _started_twice(log, runs):
    started = {(run["workflow"], run["params"]["event"], run["id"]) for run in runs}
    started |= {(task["workflow"], task["params"]["event"], task["runId"]) for task in log.tasks}
    for workflow, event in _repeated((workflow, event) for workflow, event, _ in started):
        yield f"started twice: {workflow} for {event}"


def _results(run, tasks):
    history, steps = run["history"], run["steps"]
    endings = [e for e in history if e["type"] in (*ENDINGS, "signal_received")]
    for ending in _repeated((e["type"], e["step"], e.get("index")) for e in endings):
        yield f"recorded twice: {ending}"

    tokens = defaultdict(set)
    for task in tasks:
        tokens[task["step"], task.get("index")].add(task["attemptToken"])
        for name, seen in task["inputs"].items():
            if seen != steps[name]["output"]:
                yield f"recorded twice: {task['step']} was given another output of {name}"
    kept = dict(_kept_tokens(steps))
    for place in kept.keys() | tokens.keys():
        if kept.get(place) not in tokens[place]:
            yield f"never given: the output of {place}"
    if run["state"].keys() != set(kept.values()) or run["stateVersion"] != len(kept):
        yield "recorded twice: the state is not one patch for each output"


def _kept_tokens(steps):
    """Only a task's output is text, and only a fan's is a list."""
    for name, step in steps.items():
        if isinstance(step["output"], str):
            yield (name, None), step["output"]
        elif isinstance(step["output"], list):
            yield from (((name, index), token) for index, token in enumerate(step["output"]))


def _attempts(run, tasks):
    ids = {(task["step"], task.get("index"), task["taskId"]) for task in tasks}
    for place in _repeated((step, index) for step, index, _ in ids):
        yield f"two task ids: {place}"
    for token in _repeated(task["attemptToken"] for task in tasks):
        yield f"sent twice: attempt {token}"
    started = [e for e in run["history"] if e["type"] == "attempt_started"]
    unaccounted = Counter((task["step"], task.get("index")) for task in tasks)
    unaccounted -= Counter((event["step"], event.get("index")) for event in started)
    for place in unaccounted:
        yield f"not in the history: an attempt at {place}"


def _repeated(values):
    return [value for value, count in Counter(values).items() if count > 1]

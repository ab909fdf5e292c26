"""A run as a person reads it: what each step did, when, and why it waits."""

from collections import Counter

from rich.text import Text

from foliot.cli import terminal, times
from foliot.cli.terminal import Cell, brief, line, text
from foliot.common.jsontext import Json

_BAR_WIDTH = 12
_WAITS = {
    "queued": "for a free slot",
    "worker": "for a worker to claim it",
    "paused": "until the step is resumed",
    "limit": "for room under its limit",
    "concurrency": "for its turn under the concurrency key",
}
UNDOING = {
    "failed": "since the run has failed",
    "cancelled": "since the run was cancelled",
    "timeout": "since the run passed its deadline",
}


def run_lines(run: Json) -> list[Text]:
    age = times.between(run["createdAt"], run["endedAt"])
    error, parent = run["error"], run["parent"]
    facts: dict[str, Cell] = {
        "Run": run["id"],
        "Workflow": f"{run['workflow']}, version {run['version']}, in {run['appId']}",
        "Status": line(
            run_status(run | {"undoing": None}),
            f" {'after' if run['endedAt'] else 'for'} {times.duration(age)}",
        ),
        "Undoing": _why_it_undoes(run),
        "Started": times.moment(run["createdAt"]),
        "Deadline": None if run["endedAt"] else times.moment(run["deadline"]),
        "Key": run["key"],
        "Labels": ", ".join(map(":".join, run["labels"].items())) or None,
        "Parent": parent and f"{parent['runId']}, step {parent['step']}",
        "Params": brief(run["params"]) if run["params"] else None,
        "State": brief(run["state"]) if run["state"] else None,
        "Output": None if run["output"] is None else brief(run["output"]),
        "Stored signals": _stored_signals(run),
        "Error": error and text(_run_failure(error), "red"),
    }
    steps = run["steps"]
    rows = (
        [name, terminal.status(step["status"]), _bar(run, step, age), took(step), outcome(step)]
        for name, step in steps.items()
    )
    headings = ["STEP", "STATUS", "TIMELINE", "TOOK", ""]
    lines = [*terminal.facts(facts), Text(), *terminal.table(headings, rows, wrap=True)]
    if omitted := [name for name, step in steps.items() if step.get("outputOmitted")]:
        which = omitted[0] if len(omitted) == 1 else "STEP"
        command = f"foliot runs output {run['id']} {which} --app {run['appId']}"
        lines += [Text(), text("To read an output that was left out for its size:"), text(command)]
    return lines


def run_status(run: Json) -> Text:
    status = "undoing" if run["undoing"] else run["status"]
    return terminal.status("stuck" if run["stuck"] else status)


def run_summary(run: Json) -> str:
    """In a few words, what a run failed of or is waiting for."""
    if run["error"]:
        return _run_failure(run["error"])
    for name, step in run["steps"].items():
        if step["status"] in ("running", "waiting") or _awaits_turn(step):
            return f"{name}: {outcome(step) or step['status']}"
    return ""


def failure(error: Json) -> str:
    call = f" in call {call_name(error['call'])}" if error.get("call") else ""
    return f"{error['class']}{call}: {error['message']}"


def call_name(call: Json) -> str:
    """As --call takes it."""
    return f"{call['name']}:{call['n']}"


def outcome(step: Json) -> str:
    """Of a step, an item or a call."""
    parts = ["undone"] if step.get("undone") else []
    if waiting := step["waiting"]:
        is_for_a_call = "call" in waiting and "n" not in step
        call = f"call {call_name(waiting['call'])} " if is_for_a_call else ""
        parts.append(call + _why_it_waits(step))
    elif step["status"] == "running" and step["attempts"] > 1:
        parts.append(f"attempt {step['attempts']}")
    elif step["status"] in ("completed", "failed") and step["attempts"] > 1:
        parts.append(f"after {step['attempts']} attempts")
    if (items := step.get("items")) and step["status"] != "completed":
        ended = items["total"] - items["pending"] - items["open"]
        failed = f", {items['failed']:,} failed" if items["failed"] else ""
        parts.append(f"{ended:,} of {items['total']:,} items ended{failed}")
    if calls := step.get("calls"):
        still_open = f", {calls['open']:,} open" if calls["open"] else ""
        parts.append(terminal.counted(calls["total"], "call") + still_open)
    if step["skipped"]:
        parts.append(step["skipped"]["reason"])
    elif step["error"] and step["status"] != "completed":
        parts.append(failure(step["error"]))
    elif step["output"] is not None:
        parts.append(brief(step["output"], 120))
    elif step.get("outputOmitted"):
        parts.append("output left out")
    return "; ".join(parts)


def _awaits_turn(step: Json) -> bool:
    """An item beyond max_parallel, or a step that a large change has not reached yet."""
    return step["status"] == "pending" and (step["waiting"] or {}).get("reason") == "queued"


def _why_it_waits(step: Json) -> str:
    waiting = step["waiting"]
    until = waiting["until"] and times.relative(waiting["until"])
    match waiting["reason"]:
        case "dependencies":
            return f"after {', '.join(waiting['on'])}"
        case "queued" if _awaits_turn(step):
            return "waits for its turn to start"
        case "retry" if waiting.get("call"):
            return f"is tried again {until}"
        case "retry":
            return f"attempt {step['attempts'] + 1} is due {until}"
        case "sleep":
            return f"sleeps until {times.moment(waiting['until'])}"
        case "signal":
            timeout = f"; times out {until}" if until else ""
            wait_id = f"; wait id {waiting['id']}" if waiting.get("id") else ""
            return f"waits for the signal {' or '.join(waiting['signals'])}{timeout}{wait_id}"
        case "child" if step["status"] == "pending":
            return "waits for child runs to end"
        case "child" if "call" in waiting and not step["childRunId"]:
            return "waits for its child run"
        case "child":
            return f"waits for the child run {step['childRunId'] or 'of each item'}"
        case reason:
            since = f" (due {times.relative(waiting['since'])})" if waiting.get("since") else ""
            return f"waits {_WAITS.get(reason, f'for {reason}')}{since}"


def _why_it_undoes(run: Json) -> str | None:
    return UNDOING[run["undoing"]["cause"]] if run["undoing"] else None


def _stored_signals(run: Json) -> Text | None:
    counts = Counter(signal["name"] for signal in run["storedSignals"])
    names = (name if count == 1 else f"{name} ({count:,} times)" for name, count in counts.items())
    return text(f"{', '.join(names)}, which no wait has taken", "yellow") if counts else None


def _run_failure(error: Json) -> str:
    return f"{error['step']}: {error['message']}" if error["step"] else failure(error)


def took(step: Json) -> str:
    if not step["startedAt"]:
        return ""
    return times.duration(times.between(step["startedAt"], step["endedAt"]))


def _bar(run: Json, step: Json, age: int) -> Text:
    """Where the step lies within the run's life so far."""
    if not step["startedAt"]:
        return text("·" * _BAR_WIDTH, "dim")

    def place(time: str | None) -> int:
        share = times.between(run["createdAt"], time) / max(age, 1)
        return max(0, min(round(share * _BAR_WIDTH), _BAR_WIDTH))

    start = min(place(step["startedAt"]), _BAR_WIDTH - 1)
    end = max(place(step["endedAt"]), start + 1)
    return line(
        text("·" * start, "dim"),
        Text("━" * (end - start), terminal.status(step["status"]).style),
        text("·" * (_BAR_WIDTH - end), "dim"),
    )

"""What must be true of a run as the API shows it, once the background duties have caught up."""

from collections import Counter

from foliot.common.clock import parse_time

OPEN = ("pending", "waiting", "running")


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


def reason(step):
    return (step["waiting"] or {}).get("reason")


def is_under_way(step):
    return step["status"] in ("waiting", "running") and reason(step) != "concurrency"


def downstream(graph, name):
    after = (other for other, spec in graph.items() if name in spec.get("depends_on", []))
    return {name}.union(*(downstream(graph, other) for other in after))


def steps_began_only_when_allowed(graph, run):
    for name, spec in graph.items():
        if is_under_way(run["steps"][name]):
            before = [run["steps"][other] for other in spec.get("depends_on", [])]
            assert all(step["status"] not in OPEN for step in before), run
            trigger_rule = spec.get("trigger_rule", "all_success")
            assert rule_allows(trigger_rule, set(map(outcome, before))), run


def says_what_it_waits_for(graph, run):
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


def waits_for_nothing_that_has_come(run, runs, paused, now):
    for name, step in run["steps"].items():
        until = (step["waiting"] or {}).get("until")
        assert until is None or parse_time(until) > now, run
        assert reason(step) != "queued", run
        assert reason(step) != "paused" or (run["workflow"], name) in paused, run
        if reason(step) == "child" and step["childRunId"]:
            assert runs[step["childRunId"]]["status"] == "running", run


def is_wanted_by_its_parent(run, runs, repaired):
    if run["parent"] and run["status"] == "running" and run["id"] not in repaired:
        step = runs[run["parent"]["runId"]]["steps"][run["parent"]["step"]]
        assert is_under_way(step), run
        assert step["items"] or step["calls"] or step["childRunId"] == run["id"], run


def items_add_up(spec, step, items):
    counts, statuses = step["items"], Counter(item["status"] for item in items)
    assert [item["index"] for item in items] == list(range(counts["total"]))
    assert counts["open"] == statuses["waiting"] + statuses["running"], items
    if is_under_way(step):
        assert (counts["pending"], counts["failed"]) == (statuses["pending"], statuses["failed"])
    if step["status"] in ("completed", "failed"):
        assert step["output"] == [item["output"] for item in items]
        assert (step["status"] == "failed") == bool(statuses["failed"]), items
    assert "for_each" in spec or step["status"] == "completed", step


def redrive_kept_good_work_and_no_failure(graph, before, after):
    for name, spec in graph.items():
        was, now = before["steps"][name], after["steps"][name]
        if (
            spec.get("trigger_rule") not in ("one_failed", "all_done")
            and outcome(was) == "completed"
        ):
            assert now == was
        assert now["status"] != "cancelled"
        # A stored `stop` signal fails a wait within the repair itself.
        assert now["status"] != "failed" or spec.keys() & {"continue_on_error", "wait"}

"""Calls, undoing, deadlines and previews at the terminal."""

import json
import re

from tests.cli.commands import PULL

BOOKING = {
    "flight": PULL,
    "agree": {"depends_on": "flight", "wait": {"signal": "yes", "fail_on": "no"}},
    "cancel_flight": {**PULL, "undoes": "flight"},
}


def claimed(cli):
    [task] = cli.json("tasks claim")
    return f"{task['taskId']} --attempt-token {task['attemptToken']}"


def test_calls_are_recorded_shown_and_repaired(cli, app):
    app.register({"collect": {**PULL, "signals": ["paid"]}})
    run_id = app.start()
    attempt, mail = claimed(cli), {"name": "mail: a", "n": 1, "output": "sent"}
    assert "Recorded." in cli(f"tasks record-calls {attempt}", json.dumps([mail])).stdout
    grace = {"name": "grace", "n": 1, "wait": {"signals": ["paid"], "timeoutSeconds": 600}}
    cli(f"tasks complete {attempt} --resume --calls", json.dumps([grace]))
    shown = cli("runs show last").stdout
    assert re.search(r"call grace:1 waits for the signal paid; times .*2 calls, 1 open", shown)
    listed = cli("runs calls last collect").stdout
    assert re.search(r'mail: a:1 +run +completed .* "sent"\ngrace:1 +wait +waiting', listed)

    answer = "runs signal last paid --wait-id " + re.search(r"wait id ([^;\s]+)", shown)[1]
    cli(answer)
    assert "has been answered" in cli(answer, status=6).stderr
    declined = {"name": "charge", "n": 1, "error": {"message": "declined", "retryable": False}}
    fail = f"tasks fail {claimed(cli)} --final --message declined --call charge --calls"
    cli(fail, json.dumps([declined]))
    assert "handler_error in call charge:1: declined" in cli("runs show last").stdout

    cli("runs skip last collect --call charge:1 --output 5 --yes")
    assert "Call charge:1 completed 5" in cli("tasks claim").stdout
    cli("runs rewind last collect --call grace --yes")
    assert [call["name"] for call in cli.json("runs calls last collect")] == ["mail: a"]
    told = cli("runs history", run_id).stdout
    for words in ("grace:1 +waiting for the signal paid", "charge:1 +failed with", "1 +rewound"):
        assert re.search(words, told), told


def test_undoing_is_shown_before_and_while_it_happens(cli, app):
    app.register(BOOKING, timeout_seconds=7200)
    run_id = app.start()
    app.answer(app.claim()[0])
    assert re.search(r"Deadline .*\(in 1h 59m\)", cli("runs show last").stdout)
    assert "Warning: 'flight' has acted" in cli("runs cancel last --no-undo --dry-run").stdout
    done = cli("runs cancel last --yes").stdout
    assert "running → undoing" in done and re.search(r"cancel_flight +will run", done)
    assert re.search(r"Undoing +since the run was cancelled", cli("runs show last").stdout)
    assert re.search(
        r"run +undoing since the run was cancelled by", cli("runs history last").stdout
    )

    cli(f"tasks fail {claimed(cli)} --final --message closed")
    for filters in ("", "--step cancel_flight"):
        assert run_id in cli(f"runs list --error-class undo_failed {filters}").stdout
    cli("runs skip last cancel_flight --yes")
    assert re.search(r"flight +completed .* undone", cli("runs show last").stdout)


def test_a_late_approval_shows_and_can_be_dropped(cli, app):
    app.register({"agree": {"wait": {"signal": "yes", "fail_on": "no"}}})
    run_ids = [app.start(), app.start()]
    for name in ("no", "yes"):
        cli(f"bulk signal {name} --workflow flow --yes")
    assert re.search(r"Stored signals +yes, which no wait", cli("runs show last").stdout)
    assert re.search(r"Warning: .*--drop-signals", cli("runs redrive last --dry-run").stdout)
    preview = cli("bulk redrive --status failed --dry-run").stdout
    assert "Warning: in 2 runs: The signal 'yes'" in preview
    cli("bulk redrive --status failed --drop-signals --yes")
    assert [app.statuses(run_id) for run_id in run_ids] == [{"agree": "waiting"}] * 2
    assert "dropped the stored signal yes" in cli("runs history last").stdout


def test_several_items_are_skipped_at_once(cli, app):
    app.register({"each": {**PULL, "for_each": "params.all"}}, output="steps.each.output")
    app.start({"all": [0, 1, 2, 3, 4]})
    first, *others = sorted(app.claim(max=5), key=lambda task: task["index"])
    app.answer(first, output="done")
    for task in others:
        app.answer(task, "fail", error={"message": "no", "retryable": False})
    assert "skip only the failed items" in cli("runs skip last each --dry-run").stdout
    preview = cli("runs skip last each --index 1,2 --index 3 --dry-run").stdout
    assert re.search(r"each \(1 item\) +will run[\s\S]*also starts again", preview)
    assert "'failed'" in cli("runs skip last each --index 1-3", status=2).stderr
    assert "no output" in cli("runs output last", status=6).stderr
    cli("runs skip last each --index failed --output 0 --yes")
    assert cli.json("runs output last") == ["done", 0, 0, 0, 0]


def test_a_script_gets_the_output_or_the_reason_for_none(cli, app):
    app.register({"nap": {"sleep": {"seconds": 0.05}}}, output="steps.nap.status")
    assert cli("runs start flow --wait").stdout == '"completed"\n'
    app.register({"work": PULL}, timeout_seconds=1)
    assert "still running" in cli("runs start flow --wait --timeout 0", status=8).stderr
    late = cli("runs start flow --wait", status=7)
    assert late.stdout == "" and "failed: run_timeout" in late.stderr
    assert len(cli.json("runs list --error-class run_timeout")) == 2

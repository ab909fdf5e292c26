"""Reading, following and repairing one run."""

import json
import re

import pytest

from foliot.cli.client import api
from foliot.cli.client.runs.history import happening
from foliot.cli.client.runs.timeline import run_summary
from foliot.engine import views
from foliot.engine.rules.attempts import OWN_FAULT
from foliot.engine.rules.steps import describe
from foliot.sdk import Steps
from tests.cli.commands import PULL, TWO_STEPS, Commands, failed_run

HOSTILE = "\x1b[2J\x9b[red]:smile:[/]\r\n\u202e"
HARMLESS = r"\x1b[2J\x9b[red]:smile:[/]\r\n\u202e"


def test_show_says_why_each_step_waits(cli, app):
    retry = {"base_delay_ms": 3_600_000, "max_delay_ms": 3_600_000}
    app.register(
        {
            "flaky": {**PULL, "retry": retry},
            "held": PULL,
            "idle": PULL,
            "nap": {"sleep": {"seconds": 7200}},
            "forever": {"sleep": {"until": "params.end"}},
            "approve": {"wait": {"signal": ["yes", "no"], "timeout_seconds": 600}},
            "last": {**PULL, "depends_on": ["nap", "idle"]},
        }
    )
    app.start({"end": "9999-12-31T23:59:59Z"})
    app.answer(app.claim(steps=["flaky"])[0], "fail", error={"message": "busy"})
    cli("steps pause flow held")
    shown = cli("runs show last").stdout
    for step, reason in {
        "flaky": r"attempt 2 is due in .*; handler_error: busy",
        "held": "waits until the step is resumed",
        "idle": "waits for a worker",
        "nap": r"sleeps until .* \(in 1h 59m\)",
        "approve": "waits for the signal .*; times out in 9m",
        "last": "after (nap, idle|idle, nap)",
    }.items():
        assert re.search(f"^{step} .* {reason}", shown, re.MULTILINE), shown


def test_users_text_cannot_act_on_the_terminal_and_numbers_keep_their_digits(cli, app):
    app.register(TWO_STEPS, key="params.name", description=HOSTILE)
    params = {"name": HOSTILE, "n": 2**70 + 1}
    run_id = failed_run(app, HOSTILE, params=params)
    for command in ("runs show last", "runs list", "runs history last", "apps health"):
        shown = cli(command).stdout
        assert HARMLESS in shown
        assert shown.replace("\n", "").isprintable()
    assert HARMLESS in cli("workflows list").stdout
    assert str(params["n"]) in cli("runs show last").stdout
    assert cli("runs show last --json").stdout.isascii()
    assert cli.json("runs show", run_id)["params"] == params
    assert cli.json("runs start flow --params", f'{{"n": {2**70 + 1}}}')["params"]["n"] == 2**70 + 1


def test_a_run_is_found_by_the_end_of_its_id_in_any_app(cli, app):
    app.register(TWO_STEPS)
    run_id, _ = app.start(), app.start()
    for typed in (run_id, run_id[-8:], f" {run_id.upper()}"):
        assert cli.using(FOLIOT_APP="").json("runs show", typed)["id"] == run_id
    cli("runs show 00000000", status=5)
    cli("runs show 12", status=2)


def test_lists_say_when_there_are_more(cli, app):
    app.register(TWO_STEPS)
    newest_first = [app.start() for _ in range(3)][::-1]
    assert "--all" in cli("runs list --limit 2").stderr
    assert cli("runs list --limit 3").stderr == ""
    assert [run["id"] for run in cli.json("runs list --limit 1 --all")] == newest_first
    assert len(cli.json("runs list --created-after 1h --status failed --status running")) == 3
    assert cli.json("runs list --created-before 2020-01-01") == []


def test_watch_ends_as_the_run_does(cli, app):
    app.register({"nap": {"sleep": {"seconds": 0.05}}}, "quick")
    assert "nap completed" in cli("runs start quick --watch").stdout
    app.register(TWO_STEPS)
    assert "pack failed" in cli("runs watch", failed_run(app), status=7).stdout
    assert cli.json("runs start flow --timeout 0", status=8)["status"] == "running"


def test_watch_redraws_a_terminal_until_ctrl_c(cli, app):
    app.register(TWO_STEPS)
    with cli.at_terminal(f"runs watch {app.start()}") as terminal:
        terminal.wait_for("pack +waiting")
        app.answer(app.claim()[0], output="boxed")
        terminal.wait_for('pack +completed .* "boxed"')
        terminal.interrupt()
        assert terminal.wait_for_exit() == 130
    assert "Traceback" not in terminal.text


@pytest.mark.parametrize(("answer", "status", "after"), [("y", 0, "running"), ("", 1, "failed")])
def test_a_repair_is_shown_and_then_asked_for(cli, app, answer, status, after):
    app.register(TWO_STEPS)
    run_id = failed_run(app)
    with cli.at_terminal(f"runs redrive {run_id}") as terminal:
        terminal.wait_for(r"pack +will run[\s\S]*ship +may run[\s\S]*Redrive this run\?")
        assert app.run(run_id)["status"] == "failed"
        terminal.type(answer)
        assert terminal.wait_for_exit() == status
    assert app.run(run_id)["status"] == after


def test_an_approved_patch_does_not_land_on_another_state(cli, app):
    app.register(TWO_STEPS)
    run_id = app.start()
    with cli.at_terminal("""runs edit-state last --patch '{"n": 1}'""") as terminal:
        terminal.wait_for(r"\[y/N\]")
        app.patch(f"/runs/{run_id}/state", {"patch": {"n": 2}}).expect(200)
        terminal.type("y")
        assert terminal.wait_for_exit() == 6
    assert app.run(run_id)["state"] == {"n": 2}


def test_nothing_changes_without_a_terminal_or_yes(cli, app):
    app.register(TWO_STEPS)
    run_id = failed_run(app)
    for command in (
        "runs redrive last",
        "runs purge last",
        "bulk purge --status failed",
        "workflows delete flow",
        "apps rotate-key --reason test",
        "apps env --rotate-key",
    ):
        assert "--yes" in cli(command, input="y\n", status=2).stderr
    assert "failed → running" in cli("runs redrive last --dry-run --yes").stdout
    assert app.using(app.key).run(run_id)["status"] == "failed"
    assert len(app.items("/workflows")) == 1


def test_an_output_that_was_left_out_is_named_and_can_be_read(foliot, tmp_path, monkeypatch):
    large, steps = HOSTILE * 20, Steps()
    steps.step("report")(lambda task: large)
    (file := tmp_path / "flow.yaml").write_text("id: flow\nsteps:\n  report:\n")
    foliot.load(file, steps=steps)
    foliot.client.start_run("flow", idempotency_key="once")
    # The fixture's server is in this process, where the limit can be lowered.
    monkeypatch.setattr(views, "MAX_VALUE_BYTES", 100)
    monkeypatch.setattr(api, "Client", lambda url, token: foliot.client)
    cli = Commands(FOLIOT_TOKEN="unused", FOLIOT_APP=foliot.client.app)

    shown = cli("runs show last").stdout
    assert re.search(r"report +completed .* output left out", shown)
    printed = cli(shown.splitlines()[-1].removeprefix("foliot ")).stdout
    assert json.loads(printed) == large and printed.strip().isprintable()
    for command in ("show last", "watch last", "start flow --idempotency-key once"):
        assert cli.json(f"runs {command}")["steps"]["report"]["output"] == large
    assert cli.json("runs list")[0]["steps"]["report"]["outputOmitted"] is True
    assert "no step" in cli("runs output last absent", status=5).stderr


def test_an_item_beyond_max_parallel_waits_for_its_turn(cli, app):
    app.register({"each": {**PULL, "for_each": "params.all", "max_parallel": 1}})
    app.start({"all": [1, 2]})
    assert re.search(r"1 +pending +2 +waits for its turn", cli("runs items last each").stdout)


def test_a_fault_of_foliots_own_is_named(app):
    app.register(TWO_STEPS)
    run, error = app.run(app.start()), describe(OWN_FAULT)
    waiting = {"reason": "retry", "until": "2999-01-01T00:00:00.000Z"}
    run["steps"]["pack"] |= {"error": error, "waiting": waiting}
    assert re.match(r"pack: attempt 1 is due in .*; internal_error: Foliot", run_summary(run))
    event = {"type": "attempt_interrupted", "actor": None, "error": error}
    assert happening(event).plain.startswith("interrupted by internal_error: Foliot could not")


def test_a_key_that_cannot_list_apps_finds_a_run_by_its_whole_id(cli, app):
    app.register({"a": PULL})
    run_id = cli.json("runs start flow")["id"]
    key = app.post("/keys", {"name": "shop", "scope": "start"}).expect(201)["apiKey"]
    shop = cli.using(FOLIOT_TOKEN=key, FOLIOT_APP="")
    assert shop.json(f"runs show {run_id}")["id"] == run_id
    other_id = run_id[:-1] + ("1" if run_id.endswith("0") else "0")
    assert "has a run" in shop(f"runs show {other_id}", status=5).stderr


def test_a_key_that_cannot_list_apps_is_asked_for_the_app_of_its_paused_steps(cli, app):
    key = app.post("/keys", {"name": "board", "scope": "read"}).expect(201)["apiKey"]
    board = cli.using(FOLIOT_TOKEN=key, FOLIOT_APP="")
    assert "Say which app" in board("steps paused", status=2).stderr

"""Many runs, and many apps, at once."""

import re

from tests.cli.commands import TWO_STEPS, failed_run


def test_a_job_does_only_what_was_previewed_and_shows_its_progress(cli, app):
    app.register(TWO_STEPS)
    approved = [failed_run(app) for _ in range(3)]
    with cli.at_terminal("bulk redrive --status failed --per-second 4") as terminal:
        terminal.wait_for(r"3 .* will run pack; may run ship\s+Redrive 3 runs in shop")
        late = failed_run(app)
        terminal.type("y")
        assert terminal.wait_for_exit() == 0
    assert re.search(r"redrive .*━.* [12]/3", terminal.text)
    assert "3 succeeded, 0 refused" in terminal.text
    assert [app.run(run_id)["status"] for run_id in [*approved, late]] == [
        *["running"] * 3,
        "failed",
    ]


def test_a_dry_run_changes_nothing_and_refusals_set_the_exit_code(cli, app):
    app.register(TWO_STEPS)
    ended, running = failed_run(app), app.start()
    assert re.search(f"1 +{ended} +refused", cli("bulk cancel --workflow flow --dry-run").stdout)
    assert app.run(running)["status"] == "running"
    done = cli("bulk cancel --ids - --yes", input=f"\ufeff{ended}\r\n\r\n{running}\r\n", status=7)
    assert "1 succeeded, 1 refused" in done.stdout
    assert app.run(running)["status"] == "cancelled"


def test_an_actions_step_is_not_a_filter(cli, app):
    app.register(TWO_STEPS)
    failed_run(app)
    job = cli.json("bulk skip pack --output 7 --error-contains boxes --yes")
    assert (job["args"], job["filter"]) == (
        {"step": "pack", "output": 7},
        {"errorContains": "boxes"},
    )
    assert "Choose the runs" in cli("bulk rewind pack --yes", status=2).stderr
    assert "No runs match" in cli("bulk purge --key none --dry-run").stdout


def test_a_step_is_paused_in_several_apps_whichever_refuses(cli, server):
    north, south = server.new_app("north", None), server.new_app("south", None)
    for app in (north, south):
        app.register(TWO_STEPS, "shared")
    result = cli("steps pause shared ship --app north --app gone --app south", status=5)
    assert re.findall(r"(\w+) +(not paused|paused)", result.stdout) == [
        ("north", "paused"),
        ("gone", "not paused"),
        ("south", "paused"),
    ]
    assert re.search(r"north +shared +ship", cli.using(FOLIOT_APP="")("steps paused").stdout)
    resumed = cli.json("steps resume shared ship --all-apps")
    assert [(r["appId"], r["paused"]) for r in resumed] == [("north", False), ("south", False)]
    assert cli.json("steps paused --app north --app south") == []
    cli("steps pause shared nothing --all-apps", status=5)


def test_a_bulk_purge_takes_deliveries_only_if_asked(cli, app):
    app.register(TWO_STEPS)
    for flag, args in (("", {}), ("--deliveries", {"deliveries": True})):
        failed_run(app)
        job = cli.json(f"bulk purge --status failed --yes {flag}")
        assert (job["args"], job["succeeded"]) == (args, 1)


def test_a_cause_in_an_apps_health_is_previewed_and_repaired_later(cli, app):
    app.register(TWO_STEPS)
    shown, repaired = failed_run(app), failed_run(app)
    failure = re.search(r"2 +0 +(\S+) +.*boxes", cli(f"apps health {app.id}").stdout)[1]
    preview = cli(f"bulk redrive --workflow flow --failure {failure} --dry-run")
    chosen = re.search(r"--from-job \S+", preview.stderr)[0]
    late = failed_run(app)
    app.post(f"/runs/{repaired}/redrive").expect(200)
    for _ in range(2):
        done = cli(f"bulk redrive {chosen} --job-key once --yes", status=7)
        assert "1 succeeded, 1 refused" in done.stdout and "no longer matches" in done.stdout
    assert [app.run(run_id)["status"] for run_id in (shown, late)] == ["running", "failed"]
    assert len(cli.json("bulk list --no-dry-runs")) == 1

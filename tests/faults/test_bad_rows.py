"""A run that cannot be worked on holds up no other, and goes on once it is mended."""

from itertools import pairwise

import pytest

from foliot.common.clock import DAY, SECOND
from foliot.store.runs import purging
from tests.faults.stepped import Stepped
from tests.support.databases import connect, execute, is_postgres

LATER = 61


@pytest.fixture
def process(local, monkeypatch):
    return Stepped(local, monkeypatch, lambda task: None)


class Unreadable:
    """The run's version is not there, so the engine raises."""

    def __init__(self, database, run_id):
        self._database, self._run_id = database, run_id
        self.mend()

    def mend(self):
        flip = f"UPDATE run SET version_id = -version_id WHERE uuid = '{self._run_id}'"
        execute(self._database, flip)


class Unwritable:
    """The database refuses the run's history, which is written last of all."""

    CHANGE, ROW, TABLE = "INSERT", "NEW", "event"

    def __init__(self, database, run_id):
        self._database = database
        with connect(database) as other:
            [(row_id,)] = other.execute(f"SELECT id FROM run WHERE uuid = '{run_id}'")
        trigger = (
            f"CREATE TRIGGER refuse BEFORE {self.CHANGE} ON {self.TABLE} FOR EACH ROW"
            f" WHEN ({self.ROW}.run_id = {row_id})"
        )
        if is_postgres(database):
            execute(
                database,
                "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql"
                " AS $$BEGIN RAISE 'refused'; END$$",
                f"{trigger} EXECUTE FUNCTION refuse()",
            )
        else:
            execute(database, f"{trigger} BEGIN SELECT raise(ABORT, 'refused'); END")

    def mend(self):
        table = f" ON {self.TABLE}" if is_postgres(self._database) else ""
        execute(self._database, f"DROP TRIGGER refuse{table}")


class Undeletable(Unwritable):
    CHANGE, ROW = "DELETE", "OLD"


each_spoiler = pytest.mark.parametrize(
    "spoil", [Unwritable, pytest.param(Unreadable, marks=pytest.mark.long)]
)


def two_runs(local, app):
    """The first is the older, so it stands at the head of any queue."""
    first = app.start({"key": 1})
    local.now += 1
    return first, app.start({"key": 2})


def waiting_for_a_push(local, app, process):
    app.register({"work": None})
    app.post("/workflows/flow/steps/work/pause").expect(200)
    runs = two_runs(local, app)
    app.post("/workflows/flow/steps/work/resume").expect(200)
    return runs


def waiting_for_a_timer(local, app, process):
    app.register({"work": {"sleep": {"seconds": 1}}})
    return two_runs(local, app)


def waiting_for_a_worker(local, app, process):
    app.register({"work": {"dispatch": "pull"}})
    return two_runs(local, app)


def waiting_for_a_place(local, app, process):
    app.register({"work": {"sleep": {"seconds": 1}}}, concurrency={"key": "params.key"})
    ahead, runs = two_runs(local, app), two_runs(local, app)
    for run_id in ahead:
        app.post(f"/runs/{run_id}/cancel").expect(200)
        local.now += 1
    return runs


def waiting_for_rescue(local, app, process):
    app.register({"work": None})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(local.engine.outlet, "send", lambda push: None)
        runs = two_runs(local, app)
    process.crash()
    return runs


def waiting_for_a_bulk_job(local, app, process):
    app.register({"work": {"wait": {"signal": "go"}}})
    runs = two_runs(local, app)
    job = {"action": "signal", "runIds": runs, "args": {"name": "go"}}
    app.post("/bulk-jobs", job).expect(202)
    return runs


def go_on(app, process, rounds=7):
    for _ in range(rounds):
        process.tick()
        for task in app.claim(max=10):
            app.answer(task).expect(200)


@each_spoiler
@pytest.mark.parametrize(
    "prepare",
    [
        waiting_for_a_push,
        waiting_for_a_timer,
        waiting_for_a_worker,
        waiting_for_a_place,
        waiting_for_rescue,
    ],
)
def test_a_bad_run_holds_up_no_other(local, app, database, process, caplog, prepare, spoil):
    bad, good = prepare(local, app, process)
    fault = spoil(database, bad)
    go_on(app, process)
    assert app.run(good)["status"] == "completed"
    assert len([record for record in caplog.records if record.exc_info]) == 1

    fault.mend()
    assert app.run(bad)["status"] == "running"
    process.tick(LATER)
    go_on(app, process, 2)
    assert app.run(bad)["status"] == "completed"


@each_spoiler
def test_a_bulk_job_reports_a_bad_run_and_goes_on(local, app, database, process, spoil):
    bad, good = waiting_for_a_bulk_job(local, app, process)
    spoil(database, bad)
    go_on(app, process, 2)
    [job] = app.items("/bulk-jobs")
    results = app.items(f"/bulk-jobs/{job['id']}/results")
    assert [(r["runId"], r["error"]) for r in results] == [(bad, "internal_error"), (good, None)]
    assert app.run(good)["status"] == "completed"


def test_a_bad_schedule_holds_up_no_other(app, database, process, caplog):
    for name in ("bad", "good"):
        app.register({"work": None}, name, schedule={"cron": "* * * * *"})
    flip = "UPDATE schedule SET version_id = -version_id WHERE workflow = 'bad'"
    execute(database, flip)
    process.tick(60)
    assert [(run["workflow"], run["status"]) for run in app.items("/runs")] == [
        ("good", "completed")
    ]
    assert "the schedule of workflow 'bad'" in caplog.text

    execute(database, flip)
    process.tick(LATER)
    assert [run["status"] for run in app.items("/runs?workflow=bad")] == ["completed"]


def test_retention_goes_past_a_run_that_it_cannot_delete(local, app, database, process, caplog):
    bad, _ = waiting_for_a_push(local, app, process)
    process.tick()
    fault = Undeletable(database, bad)
    process.tick(31 * DAY / SECOND)
    process.tick()
    assert app.items("/runs") == []
    assert [uuid for _, uuid in local.store.read(lambda tx: purging.hidden(tx, 9))] == [bad]
    assert caplog.text.count(f"could not work on old run {bad}") == 1

    fault.mend()
    process.tick(LATER)
    assert local.store.read(lambda tx: purging.hidden(tx, 9)) == []


class RefusedOutput(Unwritable):
    """Only the answer is refused. The task can be queued and pushed as often as Foliot likes."""

    TABLE = "step_output"


def test_an_answer_that_cannot_be_stored_backs_off_and_says_why(local, app, database, process):
    pushed_at = []
    process.respond = lambda task: pushed_at.append(local.now) or {"output": task["attempt"]}
    app.register({"a": {"retry": {"max_attempts": 1}}})
    app.post("/workflows/flow/steps/a/pause").expect(200)
    run_id = app.start()
    fault = RefusedOutput(database, run_id)
    app.post("/workflows/flow/steps/a/resume").expect(200)
    for _ in range(32):
        process.tick(1)
    assert [later - earlier for earlier, later in pairwise(pushed_at)] == [2000, 4000, 8000, 16000]
    run = app.run(run_id)
    step = run["steps"]["a"]
    assert (run["stuck"], step["waiting"]["reason"], step["attempts"]) == (True, "retry", 0)
    assert step["error"]["class"] == "internal_error"
    for query in ("stuck=true", "errorClass=internal_error"):
        assert [found["id"] for found in app.items(f"/runs?{query}")] == [run_id]

    fault.mend()
    process.tick(LATER)
    step = app.run(run_id)["steps"]["a"]
    assert (step["status"], step["output"], step["error"]) == ("completed", 1, None)


def test_a_timer_that_cannot_fire_shows_its_run_as_stuck(app, database, process):
    app.register({"nap": {"sleep": {"seconds": 1}}})
    run_id = app.start()
    fault = Unwritable(database, run_id)
    process.tick()
    run = app.run(run_id)
    assert (run["stuck"], run["steps"]["nap"]["error"]["class"]) == (True, "internal_error")
    fault.mend()
    process.tick(LATER)
    assert app.run(run_id)["status"] == "completed"

"""What any release has stored, this one opens and carries to its end."""

from contextlib import closing

import pytest

from foliot.engine.tasks.pushes import interrupt_pushes
from foliot.store.monitoring import alerts
from foliot.store.runs import tasks
from tests.access.clerk import Clerk, send_event
from tests.api.bulk.jobs import Jobs
from tests.maintenance.commands import connect, run, sqlite_file, write_fixture
from tests.maintenance.every_state import (
    AWKWARD,
    DELETED_ACCOUNT,
    HOOK_SECRET,
    HOUR,
    MADE_AT,
    RELEASES,
)
from tests.store.schema import facts_of
from tests.support.databases import new_database
from tests.support.local import Local

pytestmark = pytest.mark.parametrize("version", sorted(f.stem for f in RELEASES.glob("*.sql")))

# By idempotency key: the run's status, and what its steps are doing or waiting for.
STATES = {
    "completed": ("completed", {"completed"}),
    "failed": ("failed", {"completed", "failed"}),
    "cancelled": ("cancelled", {"cancelled"}),
    "queued": ("running", {"queued", "dependencies"}),
    "pushing": ("running", {"running"}),
    "deferred": ("running", {"running"}),
    "retrying": ("running", {"retry"}),
    "worker": ("running", {"worker"}),
    "claimed": ("running", {"running"}),
    "sleep": ("running", {"sleep", "skipped"}),
    "signal": ("running", {"signal", "dependencies"}),
    "early": ("running", {"signal"}),  # A delivery's event id.
    "relay": ("running", {"retry"}),
    "paused": ("running", {"paused"}),
    "limit": ("running", {"limit"}),
    "holding": ("running", {"signal"}),
    "concurrency": ("running", {"concurrency"}),
    "items": ("running", {"running"}),
    "child": ("running", {"child"}),
}
STATES_SINCE_0_2 = {
    "function": ("running", {"signal", "completed"}),
    "undoing": ("running", {"completed", "running"}),
}


def all_runs(app):
    return [app.run(listed["id"]) for listed in app.items("/runs")]


def doings(run):
    return {(step["waiting"] or {}).get("reason", step["status"]) for step in run["steps"].values()}


def finish(local, app):
    """Do all that handlers, workers, people and the rescuer would."""
    local.store.write(lambda tx: interrupt_pushes(local.engine, tx, tasks.pushes_in_flight(tx)))
    Jobs(local, app).work()
    app.post("/workflows/paused/steps/held/resume", {}).expect(200)
    local.deliver("/hooks/shop/in", {"id": "late"}, {"X-Token": HOOK_SECRET}).expect(202)
    for _ in range(6):
        while pushes := local.pushes():
            local.complete(*pushes, output="again")
        for task in app.claim(max=10):
            app.answer(task).expect(200)
        local.advance(HOUR)
        for listed in app.items("/runs?status=running"):
            app.post(f"/runs/{listed['id']}/signals/go", {})


@pytest.mark.parametrize("moves_to_postgres", [False, True], ids=["sqlite", "postgres"])
def test_its_open_runs_finish(version, moves_to_postgres, sqlite, request):
    write_fixture(sqlite_file(sqlite), version)
    environ = sqlite
    if moves_to_postgres:
        environ = request.getfixturevalue("postgres")
        run(sqlite, "migrate")
        run(sqlite, "copy-db", environ["FOLIOT_DATABASE_URL"])

    with closing(Local(environ)) as local:
        local.now, app = MADE_AT, local.app("shop")
        states = STATES if version == "0.1.0" else STATES | STATES_SINCE_0_2
        named = {run["idempotencyKey"]: run for run in all_runs(app) if run["idempotencyKey"]}
        assert {name: (run["status"], doings(run)) for name, run in named.items()} == states
        assert named["completed"]["params"] == {"text": AWKWARD}
        assert named["failed"]["error"]["message"] == AWKWARD
        assert app.signing_secret().startswith("whsec_")
        repeat = local.deliver("/hooks/shop/in", {"id": "early"}, {"X-Token": HOOK_SECRET})
        assert repeat.expect(200)["status"] == "deduplicated"
        [(untold, _)] = local.store.read(lambda tx: alerts.due(tx, 10)).groups
        assert (untold.example_id, untold.example_message) == (named["failed"]["id"], AWKWARD)

        for name in ("failed", "cancelled"):
            app.post(f"/runs/{named[name]['id']}/redrive", {}).expect(200)
        finish(local, app)
        others = [run for run in all_runs(app) if run["status"] != "completed"]
        undone = [("undoing", "cancelled")] if "undoing" in states else []
        assert [(run["idempotencyKey"], run["status"]) for run in others] == undone
        assert app.run(named["items"]["id"])["steps"]["each"]["output"] == [
            "done",
            "again",
            "again",
        ]
        signalled = app.run(named["signal"]["id"])
        assert signalled["steps"]["two"]["output"]["payload"] == AWKWARD
        assert signalled["state"] == {"edited": True}

        local.advance(24 * HOUR)
        assert local.pushed("tick")["workflow"] == "nightly"


def test_its_people_are_who_they_were(version, sqlite):
    write_fixture(sqlite_file(sqlite), version)
    with Clerk() as clerk, closing(Local(sqlite | clerk.environ)) as local:
        local.now = MADE_AT
        deleted = clerk.sign_up(clerk_id=DELETED_ACCOUNT)
        assert local.using(clerk.token(deleted)).get("/me").status == 401
        [team] = [f"/workspaces/{w['id']}" for w in local.items("/workspaces") if w["memberCount"]]
        [member], [invitation] = local.items(f"{team}/members"), local.items(f"{team}/invitations")
        owner = clerk.sign_up(clerk_id=invitation["invitedBy"].removeprefix("user:"))
        me = local.using(clerk.token(owner)).get("/me").expect(200)
        assert (me["id"], me["workspaces"][0]["role"]) == (member["userId"], "owner")
        # The invitation goes with its sender only if its recorded actor still names them.
        send_event(local, "user.deleted", {"id": owner["id"]}).expect(204)
        assert local.items(f"{team}/invitations") == []


def test_migrating_it_gives_the_schema_of_a_new_database(version, sqlite, tmp_path):
    write_fixture(sqlite_file(sqlite), version)
    with new_database(tmp_path) as new:
        for environ in (sqlite, new):
            run(environ, "migrate")
        with connect(sqlite) as upgraded, connect(new) as made:
            assert facts_of(upgraded) == facts_of(made), (
                "A migration was changed. If it was released, add a new one instead. "
                "If not, run: python -m tests.maintenance.every_state"
            )

"""Writes this release's fixture, a database with runs in every state.

    .venv/bin/python -m tests.maintenance.every_state

Run it after a change of schema. The file of a version that was released is never written again.
"""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from foliot import __version__
from foliot.common.clock import parse_time
from foliot.monitoring.alerts.finding import SETTLING, FindAlerts
from foliot.store.flow import processes
from foliot.store.models import all_tables
from foliot.store.models.triggers import ErasureLead
from tests.access.clerk import Clerk, send_event
from tests.access.oidc import Browser, Issuer
from tests.access.teams import Team
from tests.api.bulk.jobs import Jobs
from tests.engine.calls.talking import call
from tests.support.databases import new_database
from tests.support.local import Local

RELEASES = Path(__file__).with_name("releases")
MADE_AT = parse_time("2026-12-01T12:00:00Z")
AWKWARD = "tab\t line\r\n slash\\ \\N \\. quote'\" nul\0 é 🕰"
HOOK_SECRET = "the fixture's trigger secret"
TRIGGER = {
    "type": "webhook",
    "path": "/in",
    "auth": {"mode": "shared_secret", "header": "X-Token", "secret_from": "HOOK"},
    "dedup": {"id_from": "body.id"},
}
PUBLIC = {"FOLIOT_PUBLIC_URL": "https://foliot.example"}
TWO_STEPS = {"first": None, "second": {"depends_on": ["first"]}}
HOUR = 3600
LEAD = {"run_uuid": "a purged run", "lead_id": "its delivery", "app_id": "shop"}
DELETED_ACCOUNT = "user_deleted"


def fill(local):
    """Each run's idempotency key names the state that it is left in."""
    app = local.new_app()
    app.patch("", {"description": AWKWARD}).expect(200)
    app.post("/signing-secret/rotate", {"reason": AWKWARD}).expect(200)
    app.put("/trigger-secrets/HOOK", {"value": HOOK_SECRET}).expect(204)

    def start(state, steps=None, workflow=None, params=None, **keys):
        workflow = workflow or state
        if steps:
            app.register(steps, workflow, **keys)
        return app.start(params, workflow, idempotencyKey=state)

    start("completed", TWO_STEPS, "pair", {"text": AWKWARD})
    local.complete("first", "second", output=AWKWARD, state={"seen": 1.5})
    failed = start("failed", workflow="pair")
    local.complete("first")
    local.fail("second", AWKWARD)
    cancelled = start("cancelled", {"never": {"wait": {"signal": "go"}}})
    app.post(f"/runs/{cancelled}/cancel", {"reason": AWKWARD}).expect(200)
    Jobs(local, app).do("redrive", runIds=[failed], dryRun=True)

    start("retrying", {"flaky": {"retry": {"base_delay_ms": 60_000}}})
    local.fail("flaky", retryable=True)
    start("deferred", {"later": {"timeout_seconds": HOUR}})
    local.reply("later", 202)
    start("claimed", {"taken": {"dispatch": "pull", "timeout_seconds": HOUR}})
    app.claim()
    start("worker", {"free": {"dispatch": "pull"}})
    start(
        "sleep",
        {"nap": {"sleep": {"seconds": HOUR}}, "rare": {"when": {"path": "params.x", "eq": 1}}},
    )
    waits = {"one": {"wait": {"signal": "go"}}}
    waiting = start("signal", waits | {"two": {"depends_on": "one", "wait": {"signal": "early"}}})
    app.post(f"/runs/{waiting}/signals/early", {"payload": AWKWARD}).expect(202)
    relay = {"workflow": "hooked", "key": "params.id", "name": "go"}
    start("relay", {"tell": {"signal": relay}}, params={"id": "late"})

    app.register({"held": None}, "paused")
    for verb in ("pause", "resume", "pause"):
        app.post(f"/workflows/paused/steps/held/{verb}", {"reason": AWKWARD}).expect(200)
    start("paused")
    start("pushing", {"scarce": {"limit": {"concurrency": 1, "per_second": 0.3}}}, "limited")
    start("limit", workflow="limited")
    by_key = {"key": "params.customer", "concurrency": 1}
    app.register({"own": {"dispatch": "pull", "limit": by_key}}, "keyed")
    app.start({"customer": AWKWARD}, "keyed")
    start("holding", waits, "serial", concurrency={"limit": 1})
    start("concurrency", workflow="serial")
    start(
        "items", {"each": {"for_each": "params.all", "max_parallel": 1}}, params={"all": [1, 2, 3]}
    )
    local.complete("each", output="done")
    start("child", {"sub": {"workflow": {"id": "pair"}}})

    app.register(
        waits, "hooked", trigger=TRIGGER | {"params_map": {"id": "body.id"}}, key="params.id"
    )
    local.deliver("/hooks/shop/in", {"id": "early"}, {"X-Token": HOOK_SECRET}).expect(202)
    paid = {"filter": {"path": "body.type", "value": "paid"}, "match": {"order": "body.order"}}
    trigger = TRIGGER | {"path": "/later", "follow_ups": paid | {"signal": "go", "keep_minutes": 1}}
    app.register(waits, "followed", trigger=trigger, labels={"order": "params.order"})
    app.start({"order": 1}, "followed")
    early = {"id": "kept", "type": "paid", "order": 2}
    local.deliver("/hooks/shop/later", early, {"X-Token": HOOK_SECRET}).expect(200)
    start("function", {"loop": {"signals": "go"}, "patch": None})
    go = {"signals": ["go"]}
    calls = [call("a", output=AWKWARD), call("w", links=go), call("w", wait=go)]
    local.complete("loop", calls=calls, resume=True)
    local.complete("loop", calls=[call("w")], resume=True)
    local.complete("patch", state={"later": True})
    undoing = start("undoing", {"book": None, "unbook": {"undoes": "book"}}, timeout_seconds=HOUR)
    app.post(f"/runs/{undoing}/cancel", {}).expect(200)
    local.complete("book")
    app.register({"tick": None}, "nightly", schedule={"cron": "@daily"})
    local.advance()
    local.store.write(lambda tx: processes.beat(tx, local.engine.outlet.holder))
    local.store.write(lambda tx: processes.note_push(tx, "shop", None))

    local.store.write(lambda tx: tx.change(ErasureLead.insert(**LEAD)))
    local.engine.outlet.close()
    start("queued", workflow="pair")
    Jobs(local, app).make("edit_state", runIds=[waiting], args={"patch": {"edited": True}})


def write_fixture():
    with (
        TemporaryDirectory() as folder,
        Clerk() as clerk,
        Issuer() as issuer,
        new_database(Path(folder)) as environ,
    ):
        with closing(Local(PUBLIC | environ | clerk.environ | issuer.environ)) as local:
            local.now = MADE_AT
            finder = FindAlerts(local.store)
            finder.tick()
            fill(local)
            Team(local, clerk).invite("invited@example.com")
            Browser(local, issuer).sign_in("visitor")
            local.post("/apps/shop/keys", {"name": "ci", "scope": "deploy"}).expect(201)
            send_event(local, "user.deleted", {"id": DELETED_ACCOUNT, "deleted": True})
            local.now += 2 * SETTLING
            finder.tick()
            empty = local.store.read(
                lambda tx: [table.__name__ for table in all_tables() if not tx.get(table, True)]
            )
            assert not empty, f"Give these tables a row, for later migrations to meet: {empty}"
        with closing(sqlite3.connect(Path(environ["FOLIOT_INSTANCE_DIR"], "foliot.db"))) as db:
            dump = "\n".join(db.iterdump())
    file = RELEASES / f"{__version__}.sql"
    file.write_text(f"-- Written by tests/maintenance/every_state.py.\n{dump}\n", "utf-8")
    print(f"Wrote {file}.")


if __name__ == "__main__":
    write_fixture()

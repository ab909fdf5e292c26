"""One tour of the commands, which must call every route that a token or a key may."""

import json
import re
from pathlib import Path

from foliot.sdk import Client
from tests.cli.commands import PULL, TWO_STEPS, failed_run

WITHOUT_A_COMMAND = {
    "GET /me",  # These two are for a person's session.
    "GET /me/apps",
    "GET /metrics",  # For Prometheus.
    "GET /openapi.json",  # `foliot openapi` needs no server.
}

HOOKED = """\
id: hooked
trigger:
  type: webhook
  auth: { mode: github, secret_from: HOOK_SECRET }
steps:
  work: { dispatch: pull }
"""


def apps(cli, app):
    assert "is up" in cli("status").stdout
    made = cli("apps create toured --description first").stdout
    assert re.search(r"API key +\S{20}", made)
    assert "toured" in cli("apps list").stdout
    assert "second" in cli("apps update toured --description second").stdout
    cli("apps update toured --description ''")
    assert cli.json("apps show toured")["description"] is None
    key = cli("apps rotate-key toured --reason leaked --yes").stdout.strip()
    assert key not in made
    assert [found["id"] for found in cli.using(FOLIOT_TOKEN=key).json("apps list")] == ["toured"]
    before = cli.json("apps env toured")
    assert "(in 1h 59m)" in cli("apps rotate-secret toured --reason due --rollover 2h -y").stdout
    assert cli.json("apps env toured") != before
    assert re.search(r"api_key.rotate .* operator .* leaked", cli("apps audit toured").stdout)


def keys(cli, app):
    made = cli("keys create 'web shop' --scope start --expires 2h")
    key_id, shop = re.search(r"key-\w+", made.stderr)[0], cli.using(FOLIOT_TOKEN=made.stdout)
    assert re.search(f"{key_id} +start +never +in 1h 59m .* web shop", cli("keys list").stdout)
    assert "web shop" in cli("apps who nobody", f"app:{app.id}/{key_id}").stdout
    assert "is accepted" in shop("status").stdout
    assert "scope is start" in shop("keys list", status=4).stderr
    assert "FOLIOT_APP" in shop.using(FOLIOT_APP="")("runs start flow", status=2).stderr
    assert "Give its id" in cli("keys delete --yes", made.stdout.strip(), status=2).stderr
    cli("keys delete --yes", key_id)
    shop("runs list", status=4)
    assert re.search(r"key.delete +web shop \(start, last used", cli("apps audit").stdout)


def triggers(cli, app):
    Path("hooked.yaml").write_text(HOOKED)
    cli("secrets set HOOK_SECRET", input="open sesame\n")
    url = re.search(r"version 1, trigger at (\S+)", cli("workflows register hooked.yaml").stdout)[1]
    assert re.search(r"HOOK_SECRET .* hooked", cli("secrets list").stdout)
    assert re.search(r"hooked +1 +/hooks/", cli("workflows list").stdout)
    assert re.search(r"work +pull", cli("workflows show hooked").stdout)
    assert cli("workflows show hooked --source").stdout == HOOKED
    cli.using(HOOK_SECRET="open sesame")(f"send hooked.yaml - --url {url}", input='{"n":  1}')
    [delivery] = cli.json("deliveries list --run last")
    assert re.search(f"accepted .* {delivery['runId']}", cli("deliveries list").stdout)
    assert delivery["id"] in cli.using(FOLIOT_APP="")("deliveries list").stdout
    shown = cli("deliveries show", delivery["id"]).stdout
    assert "application/json" in shown and re.search("Event took effect +yes", shown)
    assert cli("deliveries show --body", delivery["id"]).stdout == '{"n":  1}'
    assert re.search(
        f"Replay of +{delivery['id']}", cli("deliveries replay", delivery["id"]).stdout
    )
    assert cli.json("bulk cancel --workflow hooked --yes")["succeeded"] == 2
    replayed = cli.json("deliveries list")[0]
    cli("deliveries delete --yes", replayed["id"])
    cli("runs purge --yes", replayed["runId"])
    assert cli.json("deliveries list") == [delivery]
    assert "with its deliveries" in cli("runs purge last --deliveries --yes").stdout
    assert any(not app.items("/deliveries") for _ in range(2000))
    cli("workflows delete hooked --yes")
    cli("secrets delete HOOK_SECRET --yes")
    assert cli.json("workflows list") == cli.json("secrets list") == []


def tasks(cli, app):
    app.register({"each": {**PULL, "for_each": "params.all"}, "ok": {"wait": {"signal": "go"}}})
    run_id = cli("runs start flow --params", '{"all": ["a", "b"]}').stdout.strip()
    first = re.findall(r"(?:Task|Attempt token) +(\S+)", cli("tasks claim --step each").stdout)
    [second] = cli.json("tasks claim --max 5 --wait 1s")
    assert "lasts until" in cli("tasks heartbeat --attempt-token", *first[::-1]).stdout
    cli("tasks record-calls --attempt-token", *first[::-1], '[{"name": "a", "n": 1, "output": 2}]')
    assert re.search(r"a:1 +run +completed", cli("runs calls last each --index 0").stdout)
    cli("tasks complete --output 1 --attempt-token", *first[::-1])
    cli("tasks fail --final --message no --attempt-token", second["attemptToken"], second["taskId"])
    assert re.search(r'1 +failed +"b" +handler_error: no', cli("runs items last each").stdout)
    given = [{"taskId": first[0], "attemptToken": token} for token in (first[1], "stale")]
    assert cli.json("tasks complete-many", json.dumps(given[:1]))[0]["status"] == "ok"
    mixed = cli("tasks complete-many @-", input=json.dumps(given), status=7).stdout
    assert re.search(r"Recorded\.\n\S+ +This attempt is no longer", mixed)
    cli("runs skip last each --index 1 --output 2 --yes")
    cli("runs signal last go --payload 3")
    steps = app.ended(run_id)["steps"]
    assert (steps["each"]["output"], steps["ok"]["output"]["payload"]) == ([1, 2], 3)
    assert cli.json("runs output last each") == [1, 2]


def repairs(cli, app):
    app.register(TWO_STEPS)
    run_id = failed_run(app)
    assert re.search(r"1 +0 +pack:handler_error:\w+ +no boxes", cli("apps health").stdout)
    assert re.search(r":00 +- +[-\d]+ +1 +[-\d]+$", cli("runs counts --every 1d").stdout, re.M)
    assert run_id in cli("runs list --status failed").stdout
    assert run_id in cli.using(FOLIOT_APP="")("runs list").stdout
    assert cli.json("runs redrive --version latest --yes", run_id)["willRun"] == ["pack", "ship"]
    assert "state.n   absent → 1" in cli("runs edit-state last -y --patch", '{"n": 1}').stdout
    assert cli.json("runs rewind last pack --yes")["run"]["state"] == {"n": 1}
    cli("steps pause flow pack")
    cli("steps resume flow pack")
    cli("runs cancel last --yes --reason enough")
    assert re.search(r"run +cancelled by \S+ \(enough\)", cli("runs history last").stdout)
    cli("runs purge last --yes")
    cli("runs show", run_id, status=5)


def schedules(cli, app):
    Path("digest.yaml").write_text("id: digest\nsteps: { send: { limit: { concurrency: 3 } } }")
    assert re.search(r"digest +created +1", cli("deploy digest.yaml").stdout)
    assert re.search(r"digest/send +- +0 of 3", cli("workflows limits digest").stdout)
    made = cli("schedules set c-1 digest '0 8 * * MON' --timezone Asia/Tokyo --params", '{"c": 1}')
    assert "0 8 * * MON (Asia/Tokyo)" in made.stdout
    assert cli.json("schedules pause c-1")["nextRunAt"] is None
    assert re.search(r"c-1 +digest .* paused", cli("schedules list --workflow digest").stdout)
    assert cli.json("schedules resume c-1") == cli.json("schedules show c-1")
    cli("schedules delete c-1 --yes")
    cli("schedules show c-1", status=5)


def jobs(cli, app):
    for _ in range(3):
        app.start()
    job = cli("bulk cancel --status running --per-second 0.01 --detach --yes").stdout.strip()
    assert re.search(f"{job} +cancel +running", cli("bulk list").stdout)
    assert job in cli.using(FOLIOT_APP="")("bulk list").stdout
    assert "cancelled by" in cli("bulk stop", job).stdout
    assert "not_reached" in cli("bulk results --status not_reached", job).stdout
    assert "of 3 done" in cli("bulk watch", job, status=7).stdout
    assert len(cli.json("bulk results", job)) == cli.json("bulk show", job)["done"] < 3


def workspaces(cli, app):
    made = cli("workspaces create Crew --owner owner@example.com").stdout.strip()
    assert re.search(f"{made} .* Crew", cli("workspaces list --needs-owner").stdout)
    assert cli.json("apps create 'Web shop' --workspace", made)["workspaceId"] == made
    invitation = cli.json(f"workspaces invite {made} other@example.com --role viewer")
    assert re.search(r"other@example.com +viewer", cli("workspaces invitations", made).stdout)
    cli("workspaces withdraw", made, invitation["id"])
    assert [i["role"] for i in cli.json("workspaces invitations", made)] == ["owner"]
    # Nobody can join a server that has no Clerk.
    assert cli.json("workspaces members", made) == []
    assert "member" in cli(f"workspaces set-role {made} user_1 viewer", status=5).stderr
    assert "member" in cli(f"workspaces remove-member {made} user_1 --yes", status=5).stderr


def test_every_route_has_a_command(cli, app, server, monkeypatch):
    called, request = [], Client.request

    def recording(self, method, path, **options):
        called.append(f"{method} {path}")
        return request(self, method, path, **options)

    monkeypatch.setattr(Client, "request", recording)
    for tour in (apps, keys, triggers, tasks, repairs, schedules, jobs, workspaces):
        tour(cli, app)
    routes = {
        f"{method.upper()} {path}"
        for path, methods in server.get("/openapi.json").expect(200)["paths"].items()
        for method in methods.keys() - {"parameters"}
    }
    missed = [
        route
        for route in sorted(routes - WITHOUT_A_COMMAND)
        if not any(re.fullmatch(re.sub(r"{\w+}", "[^/]+", route), call) for call in called)
    ]
    assert missed == [], "give each a command, and use it in a tour above"

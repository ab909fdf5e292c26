import base64
from pathlib import Path

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from foliot.common.clock import format_time
from foliot.store.tenants import apps
from tests.access.clerk import SECRET_KEY, WEBHOOK_SECRET, send_event
from tests.access.expectations import ROUTES
from tests.access.scene import Scene
from tests.access.teams import Team
from tests.support.databases import MASTER_KEY, OPERATOR_TOKEN, READONLY_TOKEN

ACTIONS = ("/api-key/rotate", "/signing-secret/reveal", "/signing-secret/rotate")


def test_a_rotated_key_stops_at_once(team):
    app = team.new_app()
    new_key = app.post("/api-key/rotate", {"reason": "leaked"}).expect(200)["apiKey"]
    assert new_key.startswith("fol_")
    assert (app.using(app.key).get("").status, app.using(new_key).get("").status) == (401, 200)


@pytest.mark.parametrize("body", [None, {"reason": " \n"}, {"reason": None}])
def test_nothing_is_done_without_a_reason(team, body):
    app = team.new_app()
    for action in ACTIONS:
        assert list(app.post(action, body).expect(400)["fields"]) == ["reason"]
    assert app.using(app.key).items("/audit") == []


def test_a_secret_is_not_revealed_unless_that_is_recorded(team, monkeypatch):
    app = team.new_app()
    monkeypatch.setattr(apps, "audit", lambda *_: 1 / 0)
    for action in ACTIONS:
        assert set(app.post(action, {"reason": "x"}).expect(500)) == {"error", "message"}
    assert app.using(app.key).get("").status == 200


def test_the_history_keeps_identity_and_label_apart(foliot, team):
    app = team.new_app()
    mimic, nameless = team.add("owner", "ops"), team.add("owner")
    for token in (foliot.token, app.key, nameless.token, mimic.token):
        app.using(token).post("/signing-secret/reveal", {"reason": "a\x00b"}).expect(200)
    rotated = app.post("/signing-secret/rotate", {"reason": "yearly"}).expect(200)
    app.post("/api-key/rotate", {"reason": "leaked"}).expect(200)
    app.put("/trigger-secrets/HOOK", {"value": "a trigger secret"}).expect(204)
    app.patch("", {"description": "not recorded"}).expect(200)

    def history(*members):
        return [tuple(entry[m] for m in members) for entry in app.items("/audit?limit=2")]

    assert rotated == {"rolloverEndsAt": format_time(foliot.now + 86_400_000)}
    assert history("action", "subject", "reason")[:4] == [
        ("trigger_secret.set", "HOOK", None),
        ("api_key.rotate", None, "leaked"),
        ("signing_secret.rotate", None, "yearly"),
        ("signing_secret.reveal", None, "a\x00b"),
    ]
    assert history("actor", "actorName", "actorKind")[2:] == [
        (team.owner.actor, "First Owner", "user"),
        (mimic.actor, "ops", "user"),
        (nameless.actor, nameless.actor, "user"),
        (f"app:{app.id}", f"app:{app.id}", "app"),
        ("ops", "ops", "operator"),
    ]
    send_event(foliot, "user.updated", mimic.user | {"first_name": "app:shop"}).expect(204)
    assert history("actorName", "actorKind")[3] == ("app:shop", "user")
    send_event(foliot, "user.deleted", {"id": mimic.user["id"]}).expect(204)
    assert history("actor", "actorName", "actorKind")[3] == (mimic.actor, mimic.actor, "user")


def verifies(secret, push):
    try:
        return bool(Webhook(secret).verify(push.body, push.headers))
    except WebhookVerificationError:
        return False


def test_secrets_roll_over_on_a_real_server_and_show_nowhere_else(
    serve, database, cluster, clerk, handler
):
    server = serve(env=clerk.environ)
    scene = Scene(Team(server, clerk))
    app = scene.client
    app.patch("", {"handlerBaseUrl": handler.url}).expect(200)
    app.register({"only": None}, "pushed")
    signing = [app.signing_secret()]

    def rotate(**rollover):
        reply = app.post("/signing-secret/rotate", {"reason": "test", **rollover}).expect(200)
        assert list(reply) == ["rolloverEndsAt"]
        signing.append(app.signing_secret())
        app.ended(app.start(workflow="pushed"))
        return [verifies(secret, handler.received[-1]) for secret in signing]

    assert rotate() == [True, True]
    assert rotate(rolloverSeconds=60) == [False, True, True]
    assert rotate(rolloverSeconds=0) == [False, False, False, True]

    new_key = app.post("/api-key/rotate", {"reason": "test"}).expect(200)["apiKey"]
    app.put("/trigger-secrets/HOOK", {"value": "the value of a trigger secret"}).expect(204)
    seen = [push.body + str(push.headers).encode() for push in handler.received]
    for route in ROUTES:
        for token in (OPERATOR_TOKEN, READONLY_TOKEN, scene.key, new_key, scene.team.owner.token):
            if route.startswith("GET"):
                seen.append(server.using(token).get(scene.address(route)).body)
    server.kill()
    seen.append(server.process.log.encode())
    files = Path(database["FOLIOT_INSTANCE_DIR"]).rglob("*")
    stored = [file.read_bytes() for file in files if file.is_file()]
    if name := database.get("FOLIOT_DATABASE_URL", "").rpartition("/")[2]:
        dump = "SELECT database_to_xml(false, false, '')::text"
        stored.append(cluster.execute(dump, name)[0][0].encode())

    assert b"signing_secret.rotate" in b"".join(stored)

    everything = b"\n".join(seen + stored)
    secrets = [scene.key, new_key, OPERATOR_TOKEN, READONLY_TOKEN, scene.team.owner.token]
    secrets += [SECRET_KEY, "the value of a trigger secret"]
    encoded = [secret.removeprefix("whsec_") for secret in (*signing, WEBHOOK_SECRET, MASTER_KEY)]
    forms = [*(text.encode() for text in secrets + encoded), *map(base64.b64decode, encoded)]
    assert [form for form in forms if form in everything] == []

import base64
from contextlib import closing

from foliot.access.secrets.rekey import rekey
from foliot.common.clock import format_time
from foliot.settings import Settings
from foliot.store.models.tenants import AuditEntry
from tests.support.databases import READONLY_TOKEN
from tests.support.local import Local
from tests.triggers.sending import (
    SECRET,
    STRIPE,
    TOKEN,
    document,
    everything_stored,
    mount,
    newest,
    set_secret,
)


def verifying(send, *secrets):
    return [secret for secret in secrets if send({}, {"X-Token": secret}).status == 202]


def test_a_secret_is_sealed_listed_by_name_and_audited(local, app):
    set_secret(app, reason="first")
    set_secret(app.using(app.key), name="SPARE")
    mount(app, auth=TOKEN)
    used, spare = app.items("/trigger-secrets?limit=1")
    assert used == {
        "name": "HOOK_SECRET",
        "updatedAt": format_time(local.now),
        "updatedBy": used["updatedBy"],
        "rolloverEndsAt": None,
        "usedBy": ["flow"],
    }
    assert (spare["name"], spare["usedBy"]) == ("SPARE", [])
    app.get("/trigger-secrets/SPARE").expect(405)
    app.using(READONLY_TOKEN).get("/trigger-secrets").expect(403)
    assert SECRET not in everything_stored(local)

    app.delete("/trigger-secrets/SPARE", {"reason": "unused"}).expect(204)
    app.delete("/trigger-secrets/SPARE").expect(404)
    history = local.store.read(
        lambda tx: tx.select(
            AuditEntry.select().where(AuditEntry.subject.is_null(False)).order_by(AuditEntry.id)
        )
    )
    assert [(entry.action, entry.subject, entry.reason, entry.actor) for entry in history] == [
        ("trigger_secret.set", "HOOK_SECRET", "first", used["updatedBy"]),
        ("trigger_secret.set", "SPARE", None, spare["updatedBy"]),
        ("trigger_secret.delete", "SPARE", "unused", used["updatedBy"]),
    ]
    assert used["updatedBy"] != spare["updatedBy"]


def test_rollover(local, app):
    set_secret(app, "first")
    send = mount(app, auth=TOKEN)
    set_secret(app, "second")
    assert verifying(send, "first", "second") == ["second"]

    for _ in range(2):
        set_secret(app, "third", rolloverSeconds=60)
    assert app.items("/trigger-secrets")[0]["rolloverEndsAt"] == format_time(local.now + 60_000)
    local.advance(59)
    assert verifying(send, "first", "second", "third") == ["second", "third"]
    local.advance(1)
    assert verifying(send, "second", "third") == ["third"]
    assert app.items("/trigger-secrets")[0]["rolloverEndsAt"] is None
    set_secret(app, "third", rolloverSeconds=60)
    assert verifying(send, "second", "third") == ["third"]

    set_secret(app, "fourth", rolloverSeconds=60)
    set_secret(app, "fourth")
    assert verifying(send, "third", "fourth") == ["fourth"]


def test_a_deleted_secret_refuses_deliveries_until_it_is_set_again(app):
    set_secret(app)
    send = mount(app, auth=TOKEN)
    assert verifying(send, SECRET) == [SECRET]
    app.delete("/trigger-secrets/HOOK_SECRET").expect(204)
    assert verifying(send, SECRET, "") == []
    assert "'HOOK_SECRET' has been deleted" in newest(app)["reason"]
    set_secret(app, "another")
    assert verifying(send, SECRET, "another") == ["another"]


def test_a_value_must_suit_the_mode_whichever_comes_first(app):
    api_key = "sk_test_not_a_signing_secret"
    set_secret(app, api_key)
    at_registration = app.put("/workflows/flow", document(auth=STRIPE)).expect(400)
    set_secret(app)
    mount(app, auth=STRIPE)
    at_change = app.put("/trigger-secrets/HOOK_SECRET", {"value": api_key}).expect(400)
    for refusal in (at_registration, at_change):
        assert "it is an API key" in refusal["message"]
        assert api_key not in str(refusal)


def test_bad_input_stores_nothing(app):
    for name, body, field in [
        ("S", {}, "value"),
        ("S", {"value": ""}, "value"),
        ("S", {"value": "pasted\n"}, "value"),
        ("S", {"value": 5}, "value"),
        ("S", {"value": "x", "rolloverSeconds": -1}, "rolloverSeconds"),
        ("has-a-dash", {"value": "x"}, "name"),
        ("a%00", {"value": "x"}, "name"),
    ]:
        assert list(app.put(f"/trigger-secrets/{name}", body).expect(400)["fields"]) == [field]
    app.delete("/trigger-secrets/a%00").expect(404)
    assert app.items("/trigger-secrets") == []


def test_secrets_survive_a_change_of_master_key(database, local, app):
    set_secret(app, "old")
    set_secret(app, "new", rolloverSeconds=60)
    send, key = mount(app, auth=TOKEN), base64.b64encode(b"k" * 32).decode()
    rekey(Settings.from_environ(database | {"FOLIOT_NEW_MASTER_KEY": key}), local.store)
    send({}, {"X-Token": "new"}).expect(503)
    app.put("/workflows/flow", document(auth=TOKEN)).expect(503)
    with closing(Local(database | {"FOLIOT_MASTER_KEY": key})) as restarted:
        send = mount(restarted.app("shop"), auth=TOKEN)
        assert verifying(send, "old", "new", "other") == ["old", "new"]

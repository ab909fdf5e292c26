import base64
from collections import Counter

from foliot.common.clock import format_time
from foliot.store.models.triggers import DeliveryEntry
from foliot.store.triggers import deliveries
from foliot.triggers import unverified
from tests.support.databases import READONLY_TOKEN
from tests.triggers.sending import (
    GITHUB,
    PULLED,
    SECRET,
    TOKEN,
    everything_stored,
    github_proof,
    mount,
    newest,
    set_secret,
    signature,
    write_file,
)

PAID = {"path": "body.type", "value": "paid"}


def replay(app, entry, status=200):
    return app.post(f"/deliveries/{entry['id']}/replay").expect(status)


def test_every_outcome_is_listed_newest_first_with_its_reason(local, app):
    set_secret(app)
    send, proof = (
        mount(app, auth=TOKEN, filter=PAID, dedup={"id_from": "body.id"}),
        {"X-Token": SECRET},
    )
    run_id = send({"type": "paid", "id": 1}, proof).expect(202)["run_id"]
    send({"type": "paid", "id": 1}, proof)
    send({"type": "sent"}, proof)
    send(b"{", proof)
    send({})
    mount(app, "other")({})

    entries = app.items("/deliveries?workflow=flow&outcome=forbidden") + [
        entry for entry in app.items("/deliveries?workflow=flow&limit=2") if entry["replayable"]
    ]
    expected = [
        ("forbidden", "the X-Token header is missing"),
        ("rejected", "the body cannot be read"),
        ("ignored", 'body.type is "sent", expected "paid"'),
        ("deduplicated", "seen within ttl_minutes"),
    ]
    for entry, (outcome, reason) in zip(entries[:-1], expected, strict=True):
        assert entry["outcome"] == outcome
        assert reason in entry["reason"]
    assert app.using(READONLY_TOKEN).items(f"/deliveries?runId={run_id}") == entries[-2:]
    assert entries[-1] == {
        "id": entries[-1]["id"],
        "workflow": "flow",
        "outcome": "accepted",
        "reason": None,
        "runId": run_id,
        "at": format_time(local.now),
        "replayable": True,
        "path": "/hooks/shop/flow",
        "version": 1,
        "replayOf": None,
        "actor": None,
        "appId": "shop",
        "eventId": "1",
        "followUp": None,
        "replays": [],
    }
    assert app.items("/deliveries?workflow=%00&runId=%00") == []
    app.get("/deliveries?outcome=lost").expect(400)
    app.get("/deliveries/%00").expect(404)


def test_a_body_is_kept_byte_for_byte(app):
    send = mount(app)
    for body in (b'\xef\xbb\xbf{ "a" : "\\u0000\xc3\xa9" }\r\n', b"a\0b", b""):
        send(body, {"X-Note": "kept"})
        entry = newest(app)
        assert (entry["body"].encode(), entry["bodyEncoding"]) == (body, "utf-8")
        assert entry["headers"]["x-note"] == "kept"
    send(bytes(range(256)))
    entry = newest(app)
    assert (base64.b64decode(entry["body"]), entry["bodyEncoding"]) == (bytes(range(256)), "base64")


def test_no_proof_credential_or_query_is_stored_or_logged(local, app, caplog):
    set_secret(app)
    mount(app, auth=GITHUB, params_map={"copy": "headers.x-copy", "uri": "headers.x-original-uri"})
    address = "/hooks/shop/flow?token=private-query"
    headers = {
        "Authorization": "Bearer private-token",
        "Proxy-Authorization": "Basic private-proxy",
        "X-Hub-Signature": "sha1=private-sibling",
        "X-Original-URI": address,
        "X-Copy": f"again {SECRET}",
    }
    client = local.flask.test_client(use_cookies=False)
    headers |= {"Cookie": "session=private-cookie", "Content-Type": "application/json"}
    for body, signed, status in [(b"{}", b"{}", 202), (b"{", b"{", 400), (b"private", b"{}", 403)]:
        sent = client.post(address, data=body, headers=headers | github_proof(signed))
        assert sent.status_code == status
    assert len(app.items("/deliveries")) == 3
    kept = everything_stored(local) + caplog.text
    assert "x-original-uri" in kept
    assert "webhook: refused 403" in kept
    for text in ("private", SECRET, signature(b"{}"), signature(b"{")):
        assert text not in kept


def test_a_run_and_its_entry_are_stored_together_or_not_at_all(app, monkeypatch):
    send = mount(app, dedup={"id_from": "body.id"})
    with monkeypatch.context() as patch:
        patch.setattr("foliot.triggers.judging.new_uuid", lambda at: None)
        send({"id": 1}).expect(500)
    assert app.items("/runs") == app.items("/deliveries") == []
    send({"id": 1}).expect(202)


def test_a_flood_keeps_the_last_hundred_and_displaces_nothing_else(local, app, monkeypatch):
    set_secret(app)
    flooded, quiet = mount(app, auth=TOKEN), mount(app, "quiet", auth=TOKEN)
    flooded({}, {"X-Token": SECRET}).expect(202)
    quiet({}).expect(403)
    writes, write = [], local.store.write
    monkeypatch.setattr(local.store, "write", lambda op: writes.append(op) or write(op))
    monkeypatch.setattr(unverified, "FLUSH_SECONDS", 600)
    for headers in ({}, {"X-Token": "wrong"}):
        for _ in range(130):
            flooded({}, headers).expect(403)
        entries = app.items("/deliveries")
    assert Counter((entry["workflow"], entry["reason"]) for entry in entries) == {
        ("flow", "the X-Token header does not match"): 100,
        ("flow", None): 1,
        ("quiet", "the X-Token header is missing"): 1,
    }
    assert len(writes) == 2


def test_a_flood_of_many_workflows_waits_in_bounded_memory(local, app, monkeypatch):
    monkeypatch.setattr(unverified, "MAX_WAITING", 10)
    receiver = local.services.receiver
    for name in "abc":
        mount(app, name)
    for hook in [receiver.find(f"/hooks/shop/{name}") for name in "abc"]:
        for number in range(50):
            receiver.note_refusal(hook, str(number))
    receiver.close()
    stored = local.store.read(lambda tx: tx.select(DeliveryEntry.select()))
    assert {(entry.workflow, int(entry.reason)) for entry in stored} == {
        *(("a", number) for number in range(40, 50)),
        ("b", 49),
        ("c", 49),
    }


def test_replay_goes_through_todays_filter_duplicate_check_and_schema(app):
    set_secret(app)
    options = {"auth": TOKEN, "dedup": {"id_from": "headers.x-id"}, "params_map": {"n": "body.n"}}
    mount(app, filter=PAID, **options)({"n": 1}, {"X-Token": SECRET, "X-Id": "e1"}).expect(200)
    original = newest(app)
    assert replay(app, original)["outcome"] == "ignored"
    mount(app, schema={"required": ["m"]}, **options)
    assert "required property 'm'" in replay(app, original)["reason"]
    mount(app, **options)
    app.delete("/trigger-secrets/HOOK_SECRET").expect(204)
    replay(app.using(READONLY_TOKEN), original, 403)

    entry = replay(app, original)
    assert (entry["outcome"], entry["replayOf"], entry["version"]) == (
        "accepted",
        original["id"],
        3,
    )
    assert "ops" in entry["actor"]
    run = app.run(entry["runId"])
    assert (run["params"], run["idempotencyKey"]) == ({"n": 1}, "e1")
    assert "ops" in app.history(run["id"])[0]["actor"]
    assert replay(app, entry)["outcome"] == "deduplicated"
    now = app.get(f"/deliveries/{original['id']}").expect(200)
    assert now | {"replays": [], "eventTookEffect": False} == original


def test_what_cannot_be_replayed(app):
    send = mount(app)
    send({}, {"Content-Type": "text/plain"}).expect(415)
    refused = newest(app)
    assert (refused["outcome"], refused["headers"], refused["body"]) == ("rejected", None, None)
    assert "not a verified event" in replay(app, refused, 409)["message"]
    send({}).expect(202)
    [accepted] = app.items("/deliveries?outcome=accepted")
    app.register(PULLED)
    assert "no longer has a trigger" in replay(app, accepted, 409)["message"]
    app.delete("/workflows/flow").expect(204)
    replay(app, accepted, 409)


def test_a_files_delivery_is_replayed_with_or_without_the_file(local, with_files, tmp_path):
    with_files(write_file(tmp_path, filter=PAID)).deliver("/flow", {}).expect(200)
    original = newest(local.app("default"))
    restarted = with_files(write_file(tmp_path)).app("default")
    assert replay(local.app("default"), original)["outcome"] == "accepted"
    mount(restarted, filter=PAID)
    entry = replay(restarted, original)
    assert (entry["outcome"], entry["version"], entry["path"]) == ("accepted", 2, "/flow")


def test_old_entries_are_deleted_oldest_first(local, app):
    send, times = mount(app), []
    for _ in range(4):
        local.now += 1
        times.append(local.now)
        send({})

    def delete(limit):
        count = local.store.write(lambda tx: deliveries.delete_older_than(tx, times[3], limit))
        return count, [entry["at"] for entry in reversed(app.items("/deliveries"))]

    assert delete(2) == (2, [format_time(at) for at in times[2:]])
    assert delete(2) == (1, [format_time(times[3])])
    assert len(app.items("/runs")) == 4

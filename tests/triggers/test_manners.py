"""The keys for senders that insist, and what an auth mode may choose in their place."""

import pytest

from foliot.plugin import AuthMode, Claims, Refused, Reply, TryLater
from tests.triggers.sending import (
    GITHUB,
    SECRET,
    everything_stored,
    github_proof,
    mount,
    newest,
    set_secret,
    write_file,
)

PATH = "/hooks/shop/flow"


@pytest.fixture
def custom(local, app):
    """Mounts a workflow with an auth mode that has these members."""

    def custom(trigger=None, **members):
        mode = type("Mode", (AuthMode,), {"name": "custom", "verify": lambda *_: None} | members)
        local.services.plugins.auth_modes["custom"] = mode()
        return mount(app, auth={"mode": "custom"}, **trigger or {})

    return custom


def is_no_page(answer):
    guards = (
        answer.headers.get(name) for name in ("Content-Security-Policy", "X-Content-Type-Options")
    )
    return tuple(guards) == ("sandbox", "nosniff") and "Set-Cookie" not in answer.headers


def raising(error):
    def method(*_):
        raise error

    return method


def test_a_reply_replaces_every_success_and_no_refusal(app):
    send = mount(
        app,
        reply={"status": 201, "body": "<b>é</b>", "content_type": "text/html; charset=utf-8"},
        filter={"path": "body.type", "value": "paid"},
        dedup={"id_from": "body.id", "on_missing_id": "reject"},
    )
    for event in ({"type": "paid", "id": 1}, {"type": "paid", "id": 1}, {}):
        answer = send(event)
        assert (answer.status, answer.body.decode()) == (201, "<b>é</b>")
        assert answer.headers["Content-Type"] == "text/html; charset=utf-8"
        assert is_no_page(answer)
    assert send({"type": "paid"}).expect(400)["error"] == "dedup_id_unresolvable"
    assert len(app.items("/runs")) == 1


def test_a_reply_may_be_json_or_nothing(app):
    assert mount(app, reply={"body": {"ok": True}})({}).expect(200) == {"ok": True}
    answer = mount(app, reply={"status": 204})({})
    assert (answer.status, answer.body, answer.headers.get("Content-Length")) == (204, b"", None)


def test_only_a_failed_proof_gets_the_refusal_status(app):
    set_secret(app)
    send = mount(app, auth=GITHUB, refusal_status=401)
    assert send({}).expect(401) == {"error": "forbidden"}
    assert newest(app)["outcome"] == "forbidden"
    send(b"{", github_proof(b"{")).expect(400)
    app.deliver(f"{PATH}x", {}).expect(403)


def test_more_media_types_are_read_as_json(app):
    send = mount(app, media_types=["Text/Plain"], params_map={"n": "body.n"})
    run_id = send(b'{"n": 1}', {"Content-Type": "text/plain; charset=UTF-8"}).expect(202)["run_id"]
    assert app.run(run_id)["params"] == {"n": 1}
    app.post(f"/deliveries/{newest(app)['id']}/replay").expect(200)
    send({}).expect(202)
    send(b"{}", {"Content-Type": "text/xml"}).expect(415)


def test_a_check_of_the_url_needs_no_proof_and_starts_nothing(local, app):
    set_secret(app)
    mount(app, auth=GITHUB)
    assert local.get(PATH).status == 405
    mount(app, auth=GITHUB, url_check=True, reply={"body": "<script>"})
    for method in ("GET", "HEAD"):
        answer = local.request(method, PATH)
        assert (answer.status, answer.body, is_no_page(answer)) == (200, b"", True)
    assert local.put(PATH).headers["Allow"] == "POST, GET, HEAD"
    assert app.items("/runs") == []


def test_a_mode_sets_defaults_and_the_file_overrules_them(local, custom):
    members = {
        "verify": lambda self, delivery, *_: delivery.headers.get("x-ok") == "1",
        "default_reply": Reply(b"mode", headers={"X-Seen": "1"}),
        "refusal_status": 401,
        "url_check": True,
    }

    def answers(send):
        taken = send({}, {"X-Ok": "1"})
        return taken.body, taken.headers.get("X-Seen"), send({}).status, local.get(PATH).status

    assert answers(custom(**members)) == (b"mode", "1", 401, 200)
    own = {"reply": {"body": "file"}, "refusal_status": 403, "url_check": False}
    assert answers(custom(own, **members)) == (b"file", None, 403, 405)


def test_a_mode_chooses_each_reply(custom):
    send = custom(
        {"dedup": {"id_from": "body"}},
        reply_to=lambda self, delivery, config, outcome: Reply(delivery.body + outcome.encode()),
    )
    assert [send(b"7").body for _ in range(2)] == [b"7accepted", b"7deduplicated"]


@pytest.mark.parametrize(
    "reply_to",
    [
        raising(KeyError()),
        lambda *_: Reply("text"),
        lambda *_: Reply(b"", 500),
        lambda *_: Reply(b"", headers={"Set-Cookie": "a=b"}),
        lambda *_: Reply(b"", headers={"X-Echo": "a\r\nSet-Cookie: a=b"}),
        lambda *_: Reply(b"", headers={"content-security-policy": ""}),
    ],
)
def test_a_faulty_reply_gives_way_to_foliots_own(custom, reply_to):
    assert custom(reply_to=reply_to)({}).expect(202)["status"] == "accepted"


def test_try_later_is_503_and_stores_nothing(app, custom):
    answer = custom(verify=raising(TryLater("the keys are away")))({})
    assert (answer.expect(503)["error"], answer.headers["Retry-After"]) == ("unavailable", "1")
    assert (newest(app)["reason"], app.items("/runs")) == ("the keys are away", [])


def test_an_unsigned_handshake_comes_before_the_media_type_and_the_proof(app, custom):
    def echo(self, delivery, config, secrets):
        return Reply(delivery.query["echo"].encode()) if delivery.query else None

    send = custom(unsigned_handshake=echo, verify=raising(Refused("never")))
    answer = app.deliver(f"{PATH}?echo=<script>", b"", {"Content-Type": "text/plain"})
    assert (answer.body, is_no_page(answer)) == (b"<script>", True)
    send({}).expect(403)


def test_claims_are_mapped_and_kept_for_a_replay(app, custom):
    members = {"verify": lambda *_: Claims(team="a", user={"id": 7}), "gives_claims": True}
    custom({"filter": {"path": "claims.team", "value": "b"}}, **members)({}).expect(200)
    entry = newest(app)
    assert entry["claims"] == {"team": "a", "user": {"id": 7}}
    custom({"params_map": {"user": "claims.user.id"}}, **members)
    run_id = app.post(f"/deliveries/{entry['id']}/replay").expect(200)["runId"]
    assert app.run(run_id)["params"] == {"user": 7}


def test_a_plain_dict_from_verify_still_refuses(custom):
    custom(verify=lambda *_: {"error": "bad signature"})({}).expect(403)


def test_no_secret_of_the_app_is_stored_or_mapped_whatever_the_mode(
    with_files, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOOK_SECRET", SECRET)
    mapping = {
        "params_map": {name: f"headers.x-{name}" for name in ("new", "old", "file", "plain")}
    }
    local = with_files(write_file(tmp_path, "a", auth=GITHUB), write_file(tmp_path, "b", **mapping))
    app = local.app("default")
    mount(app, **mapping)
    for path in ("/hooks/default/flow", "/b"):
        local.deliver(path, {}).expect(202)  # From here on, the process has the secrets at hand.
        old, new = f"old secret of {path}", f"new secret of {path}"
        set_secret(app, old, "UNUSED")
        set_secret(app, new, "UNUSED", rolloverSeconds=60)
        headers = {"X-New": f"Token {new}", "X-Old": old, "X-File": SECRET, "X-Plain": "1"}
        run_id = local.deliver(path, {}, headers).expect(202)["run_id"]
        assert app.run(run_id)["params"] == {"plain": "1"}
    assert "secret of /" not in everything_stored(local)

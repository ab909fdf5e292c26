import json
import socket

import pytest
from click.testing import CliRunner

from foliot.cli import main
from foliot.extensions.registry import load_plugins
from foliot.extensions.trigger_auth import Verifier
from foliot.plugin_kit import make_delivery
from tests.egress.handlers import ANSWERS, serving, whole
from tests.extensions.sources import SOUND

MODES = load_plugins().auth_modes
SECRET = "whsec_dGhlIHNlY3JldCBvZiB0aGUgc2VuZGVy"
PAYLOAD = '{"name":  "Zoë"}\r\n'.encode()


@pytest.fixture
def server(monkeypatch):
    for path in ("/hook", "/base/hook"):
        monkeypatch.setitem(ANSWERS, path, whole(b'{"status":"accepted"}\n', 202))
    monkeypatch.setitem(ANSWERS, "/hostile", whole(b"no\x1b[2J\nway\xff", 403))
    with serving() as server:
        yield server


@pytest.fixture
def send(server, tmp_path):
    def send(*arguments, mode="github", options=None, payload=PAYLOAD, env=None, **trigger):
        auth = {"mode": mode, **({"secret_from": "S"} if options is None else options)}
        trigger = {"type": "webhook", "path": "/hook", "auth": auth, **trigger}
        workflow = {"id": "w", "steps": {"a": None}} | ({"trigger": trigger} if mode else {})
        (tmp_path / "w.json").write_text(json.dumps(workflow))
        return CliRunner().invoke(
            main,
            ["send", str(tmp_path / "w.json"), "-", *arguments],
            input=payload,
            env={"FOLIOT_URL": server.url, "S": SECRET, **(env or {})},
            catch_exceptions=False,
        )

    return send


def verified(server, mode, options=None):
    _, headers, body, _ = server.requests[-1]
    delivery = make_delivery(body, {name.lower(): value for name, value in headers.items()})
    options = {"secret_from": "S"} if options is None else options
    Verifier(MODES[mode], options, [{"secret": SECRET}]).verify(delivery)
    return delivery


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        *[(mode, None) for mode in ("github", "stripe", "slack", "standard_webhooks")],
        *[(mode, {"secret_from": "S", "header": "X-P"}) for mode in ("hmac", "shared_secret")],
        ("none", {}),
    ],
)
def test_every_mode_is_signed_over_the_exact_bytes(send, server, mode, options):
    result = send(mode=mode, options=options)
    assert (result.exit_code, result.output) == (0, '202 {"status":"accepted"}\n')
    delivery = verified(server, mode, options)
    assert (delivery.body, delivery.media_type) == (PAYLOAD, "application/json")


def test_addresses(send, server):
    for suffix in ("", "/", "?a=1", "/empty?a=1"):
        send("--url", server.url + suffix)
    send(env={"FOLIOT_URL": server.url + "/base/"})
    paths = [request[0] for request in server.requests]
    assert paths == ["/hook", "/hook", "/hook?a=1", "/empty?a=1", "/base/hook"]


@pytest.mark.parametrize(
    ("mode", "header"),
    [
        ("github", "x-github-delivery"),
        ("standard_webhooks", "svix-id"),
        ("standard_webhooks", "webhook-id"),
    ],
)
def test_a_dedup_header_is_made_up_unless_given(send, server, mode, header):
    ids = []
    for arguments in ([], [], ["-H", f"{header.title()}: mine"]):
        send(*arguments, mode=mode, dedup={"id_from": f"headers.{header}"})
        ids.append(verified(server, mode).headers[header])
    assert ids[0] != ids[1]
    assert ids[2] == "mine"


def test_given_headers_win_and_travel_as_utf8(send, server):
    send("-H", "x-hub-signature-256: forged", "-H", "X-Name: €")
    headers = server.requests[0][1]
    assert headers.get_all("X-Hub-Signature-256") == ["forged"]
    assert headers["X-Name"].encode("latin-1").decode() == "€"


def test_a_form_is_sent_as_one_without_what_an_editor_added(send, server):
    send(mode="slack", payload=b"\xef\xbb\xbftext=hi\r\n")
    delivery = verified(server, "slack")
    assert (delivery.body, delivery.media_type) == (b"text=hi", "application/x-www-form-urlencoded")


@pytest.mark.parametrize(
    ("path", "output"), [("/hostile", "403 no\\x1b[2J\\nway\ufffd\n"), ("/redirect", "307 moved\n")]
)
def test_any_other_status_fails_and_is_shown_safely(send, server, path, output):
    result = send("--url", server.url + path)
    assert (result.exit_code, result.output) == (1, output)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("arguments", "changes", "words"),
    [
        ([], {"env": {"S": None}}, "secret env var 'S' which is not set"),
        ([], {"mode": None}, "has no trigger"),
        ([], {"mode": "absent"}, "Invalid workflow"),
        (["--url", "nonsense"], {}, "--url must be an absolute http"),
        (["-H", "hunter2"], {}, "header 1 must be 'Name: value'"),
        (["-H", "A: hunter2\r\nB: c"], {}, "on one line"),
    ],
)
def test_bad_input_sends_nothing(send, server, arguments, changes, words):
    result = send(*arguments, **changes)
    assert result.exit_code != 0
    assert words in result.output
    assert "hunter2" not in result.output
    assert server.requests == []


def test_no_server(send):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        result = send("--url", f"http://127.0.0.1:{bound.getsockname()[1]}")
    assert result.exit_code == 1
    assert "Connection refused. Start the server" in result.output


def test_a_mode_that_cannot_sign(send, install):
    install(SOUND)
    assert "auth mode 'token' has no sign() method" in send(mode="token", options={}).output


def test_a_sender_with_a_private_key(send, server, tmp_path):
    pair = MODES["discord"].make_key_pair({})
    discord = {"mode": "discord", "env": {"S": pair.secrets["secret"]}}
    assert "--private-key" in send(**discord).output
    (key := tmp_path / "key.pem").write_text(pair.private_key[:-30])
    assert "must be an Ed25519 key in PEM" in send("--private-key", str(key), **discord).output
    assert server.requests == []

    key.write_text(pair.private_key, "utf-8-sig", newline="\r\n")
    assert send("--private-key", str(key), **discord).exit_code == 0
    _, headers, body, _ = server.requests[-1]
    verifier = Verifier(MODES["discord"], {"secret_from": "S"}, [dict(pair.secrets)])
    assert verifier.verify(make_delivery(body, dict(headers.items()))) is None
    assert send("-H", "X-Signature-Ed25519: real", **discord).exit_code == 0

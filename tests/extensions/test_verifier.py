import pytest
from marshmallow import Schema, fields

from foliot.errors import StartupError
from foliot.extensions.trigger_auth import Verifier, secret_names, secrets_from_environ
from foliot.plugin import AuthMode, Refused, Reply
from foliot.plugin_kit import make_delivery

SECRET = "correct-horse"
OPTIONS = {"secret_from": "WH_SECRET"}


class Token(AuthMode):
    """As little as a third party may write."""

    name = "token"

    class Config(Schema):
        secret_from = fields.String(required=True)
        header = fields.String()

    def verify(self, delivery, config, secrets):
        if delivery.headers.get("x-token") != secrets["secret"]:
            raise Refused("token does not match")


def token(**methods):
    return type("Changed", (Token,), methods)()


def verifier(mode=None, secrets=(SECRET,), **options):
    return Verifier(mode or Token(), OPTIONS | options, [{"secret": text} for text in secrets])


def carrying(value):
    return make_delivery(headers={"X-Token": value})


def raising(kind):
    def method(*_):
        raise kind(f"expected {SECRET}")

    return method


def test_each_from_key_names_a_secret():
    options = {"secret_from": "A", "client_key_from": "B", "header": "C"}
    assert secret_names(options) == {"secret": "A", "client_key": "B"}
    found = secrets_from_environ("w", Token(), options, {"A": "a a", "B": "b"})
    assert found == {"secret": "a a", "client_key": "b"}


@pytest.mark.parametrize(
    ("value", "problem"),
    [
        (None, "is not set"),
        ("", "is empty"),
        (f"{SECRET}\n", "ends in a newline; remove it"),
        (f"{SECRET}\r", "ends in a newline; remove it"),
        (f" {SECRET}", "starts or ends with whitespace; remove it"),
        (f"\ufeff{SECRET}", "starts with a byte order mark; remove it"),
        pytest.param(f"{SECRET}\udcff", "is not UTF-8 text", id="bytes"),
        (SECRET, "does not suit auth mode 'token': expected [secret]"),
    ],
)
def test_a_bad_variable_is_named_without_its_value(value, problem):
    environ = {} if value is None else {"WH_SECRET": value}
    with pytest.raises(StartupError) as caught:
        secrets_from_environ("shared", token(check_secret=raising(Refused)), OPTIONS, environ)
    start = "workflow 'shared' references secret env var 'WH_SECRET' which"
    assert str(caught.value) == f"{start} {problem}"


def test_any_secret_in_rollover_verifies_and_is_the_one_that_the_handshake_gets():
    echo = token(handshake=lambda self, delivery, config, secrets: Reply.json(secrets["secret"]))
    rolling = verifier(echo, ["new", "old"])
    assert rolling.verify(carrying("new")) == Reply.json("new")
    assert rolling.verify(carrying("old")) == Reply.json("old")
    with pytest.raises(Refused, match="token does not match"):
        rolling.verify(carrying("older"))


def test_without_a_secret_nothing_verifies():
    with pytest.raises(Refused, match="secret is not set"):
        verifier(secrets=[]).verify(carrying(SECRET))


@pytest.mark.parametrize(
    ("methods", "reason"),
    [
        ({"verify": raising(KeyError)}, "failed with KeyError"),
        ({"verify": raising(Refused)}, "expected [secret]"),
        ({"verify": lambda *_: False}, "returned False"),
        ({"verify": lambda *_: Refused("returned, not raised")}, "returned a Refused"),
        ({"handshake": raising(OSError)}, "failed with OSError"),
        ({"handshake": lambda *_: "ok"}, "no Reply"),
    ],
)
def test_a_faulty_mode_refuses_and_leaks_nothing(methods, reason, caplog):
    with pytest.raises(Refused) as caught:
        verifier(token(**methods)).verify(carrying(SECRET))
    assert reason in str(caught.value)
    assert SECRET not in str(caught.value) + caplog.text
    if "failed with" in reason:
        assert "test_verifier.py" in caplog.text


def nested(depth):
    value = []
    for _ in range(depth - 1):
        value = [value]
    return value


@pytest.mark.parametrize(
    "value",
    [b"bytes", {1, 2}, 10**5000, nested(100_000)],
    ids=["bytes", "set", "digits", "deep"],
)
def test_what_a_mode_parses_must_be_json(value):
    with pytest.raises(ValueError, match="not JSON"):
        verifier(token(parse=lambda *_: value)).parse(make_delivery())


@pytest.mark.parametrize("kind", [KeyError, ValueError])
def test_a_failure_to_parse_is_a_value_error(kind):
    with pytest.raises(ValueError) as caught:
        verifier(token(parse=raising(kind))).parse(make_delivery())
    assert SECRET not in str(caught.value)


def test_a_mode_with_no_proof_headers_leaks_nothing():
    headers = {
        **dict.fromkeys(["Authorization", "Proxy-Authorization", "Cookie", "X-Named"], "x"),
        "X-Token": f"prefix{SECRET}",
        "X-Old": "öld-secret".encode().decode("latin-1"),
        "X-Source": "helpdesk",
    }
    minimal = verifier(secrets=[SECRET, "öld-secret"], header="X-NAMED")
    kept = minimal.safe_headers(make_delivery(headers=headers))
    assert kept == {"content-type": "application/json", "x-source": "helpdesk"}


def test_a_very_short_secret_does_not_take_ordinary_headers_with_it():
    delivery = make_delivery(headers={"X-Token": "Key help", "X-Source": "helpdesk"})
    assert list(verifier(secrets=["help"]).safe_headers(delivery)) == ["content-type", "x-source"]


def test_a_mode_that_cannot_name_its_proof_is_not_mounted():
    with pytest.raises(StartupError, match="auth mode 'token' failed with KeyError"):
        verifier(token(proof_headers=raising(KeyError)))

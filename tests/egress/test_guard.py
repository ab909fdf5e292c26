"""The guard opens no socket and asks no resolver."""

from contextlib import suppress
from ipaddress import ip_network

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foliot.egress.guard import Guard, build_guard
from foliot.errors import StartupError
from foliot.extensions.registry import load_plugins
from foliot.plugin import EgressPolicy, Refused
from foliot.settings import Settings

PLUGINS = load_plugins()


def guard(policy="public", ranges="", signs=()):
    environ = {"FOLIOT_HANDLER_EGRESS": policy, "FOLIOT_HANDLER_ALLOW_CIDRS": ranges}
    return build_guard(Settings.from_environ(environ), PLUGINS, production_signs=signs)


UNUSABLE = [
    *["", "example.com", "//example.com", "ftp://example.com", "https://", "https:///path"],
    *["https://:443", "https://a.test:0", "https://a.test:65536", "https://a.test:x"],
    *["https://a..test", f"https://{'a' * 64}.test", "https://[::1", "https://a.test/\ud800"],
    *["https://a.test\\@b.test/", " https://a.test", "https://a.test/\r\nx: y"],
    "https://\uff11\uff12\uff17.0.0.1",
]
ODD = [
    *["https://user:pw@a.test", "https://@a.test", "https://%6cocalhost", "https://[fd00::1%251]"],
    *["https://2130706433", "https://0x7f000001", "https://0177.0.0.1", "https://127.1"],
    *["https://0", "https://127.0.0.1.", "https://1.0X1", "https://a.test/" + "x" * 2048],
]
NEVER = ["https://169.254.169.254", "https://[fd00:ec2::254]", "https://0.0.0.0", "https://[::]"]
NOT_PUBLIC = [
    *["http://example.com", "https://localhost", "https://LOCALHOST.:8", "https://a.localhost"],
    *["https://db.internal", "https://db.internal.", "https://127.0.0.1", "https://10.0.0.1"],
    *["https://[::1]", "https://[::ffff:10.0.0.1]", "https://100.64.0.1"],
]
PUBLIC = [
    *["https://example.com", "HTTPS://Example.com.:8443/a%20b?to=x@y#z", "https://1.1.1.1"],
    *["https://[2606:4700::1]/", "https://bücher.example/é", "https://internal.example.com"],
]


def accepted(guard, *, trusted):
    urls = []
    for url in UNUSABLE + ODD + NEVER + NOT_PUBLIC + PUBLIC:
        with suppress(Refused):
            guard.check_url(url, trusted=trusted)
            urls.append(url)
    return urls


def test_an_operator_token_may_register_whatever_is_usable():
    assert accepted(guard(), trusted=True) == ODD + NEVER + NOT_PUBLIC + PUBLIC


@pytest.mark.parametrize("ranges", ["", "0.0.0.0/0,::/0"])
def test_others_may_register_only_public_https_whatever_ranges_are_allowed(ranges):
    assert accepted(guard(ranges=ranges), trusted=False) == PUBLIC


def test_the_open_policy_adds_local_addresses_and_http():
    assert accepted(guard("open"), trusted=False) == NOT_PUBLIC + PUBLIC


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.text("a0x.:[]%@/?#-fé。ß\u200d", max_size=12) | st.text(max_size=8))
def test_any_url_is_accepted_or_refused(rest):
    for trusted in (True, False):
        try:
            guard().check_url(f"https://{rest}", trusted=trusted)
        except Refused as refusal:
            assert str(refusal).startswith("must ")


@pytest.mark.parametrize(
    ("url", "setting"),
    [
        ("http://user:hunter2@127.0.0.1:9000/hunter2", "10.9.0.0/16,127.0.0.1/32"),
        ("http://localhost:9000", "10.9.0.0/16,127.0.0.1/32,::1/128"),
        ("http://[::ffff:10.0.0.1]", "10.9.0.0/16,10.0.0.1/32"),
    ],
)
def test_foresee_gives_a_setting_that_works(url, setting):
    warning = guard(ranges="10.9.0.0/16").foresee(url)
    assert warning.endswith(f"set FOLIOT_HANDLER_ALLOW_CIDRS={setting}")
    assert "hunter2" not in warning
    assert guard(ranges=setting).foresee(url) is None


def test_foresee_offers_no_setting_where_none_would_work():
    warning = guard("open").foresee("http://0.0.0.0:9000")
    assert warning.endswith("0.0.0.0 is an unspecified address, which no setting allows.")


def test_foresee_is_silent_about_names_and_allowed_addresses():
    assert guard().foresee("http://db.internal") is None
    assert guard("open").foresee("http://localhost") is None


def test_an_unknown_policy_stops_the_start():
    with pytest.raises(StartupError, match=r"'opne'.*Installed: .*open, public"):
        guard("opne")


def test_a_development_policy_is_refused_in_production():
    with pytest.raises(StartupError, match="production: FOLIOT_ENV is production"):
        guard("open", signs=["FOLIOT_ENV is production"])
    assert guard(signs=["FOLIOT_ENV is production"]).policy.name == "public"


@pytest.mark.parametrize("check", [lambda *_: 1 / 0, lambda *_: False])
def test_a_faulty_policy_refuses(check):
    members = {"name": "faulty", "check_url": check, "check_address": check}
    faulty = Guard(type("Faulty", (EgressPolicy,), members)(), [ip_network("0.0.0.0/0")])
    with pytest.raises(Refused, match="egress policy 'faulty'"):
        faulty.check_url("https://example.com", trusted=False)
    warning = faulty.foresee("https://1.1.1.1")
    assert "blocked_address" in warning
    assert "ALLOW_CIDRS" not in warning

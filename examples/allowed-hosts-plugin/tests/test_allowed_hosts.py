from ipaddress import ip_address

import pytest
from foliot_allowed_hosts import AllowedHosts

from foliot.plugin import Destination, Refused

POLICY = AllowedHosts(" Orders.example.com. , *.apps.example.com,")


def destination(host="orders.example.com", **changes):
    usual = {"scheme": "https", "port": 443, "address": None, "public": True}
    return Destination(host=host, **{**usual, "allowed_range": False, **changes})


@pytest.mark.parametrize("host", ["orders.example.com", "a.b.apps.example.com"])
def test_a_listed_host_passes_both_checks(host):
    assert POLICY.check_url(destination(host)) is None
    assert POLICY.check_address(destination(host)) is None


@pytest.mark.parametrize(
    "host",
    ["apps.example.com", "myapps.example.com", "a.orders.example.com", "orders.example.com.test"],
)
@pytest.mark.parametrize("check", [POLICY.check_url, POLICY.check_address])
def test_any_other_host_fails_both(check, host):
    with pytest.raises(Refused):
        check(destination(host))


def test_registration_needs_https():
    with pytest.raises(Refused, match="https"):
        POLICY.check_url(destination(scheme="http"))


def test_a_listed_host_at_a_private_address_needs_an_allowed_range():
    private = {"address": ip_address("10.0.0.5"), "public": False}
    with pytest.raises(Refused, match="public address"):
        POLICY.check_address(destination(**private))
    POLICY.check_address(destination(**private, allowed_range=True))


def test_an_empty_list_allows_nothing():
    with pytest.raises(Refused):
        AllowedHosts("").check_address(destination())


@pytest.mark.parametrize("listed", ["https://example.com", "example.com:443", "*", "a.test b.test"])
def test_a_malformed_list_is_named(listed):
    with pytest.raises(ValueError, match="HANDLER_ALLOWED_HOSTS"):
        AllowedHosts(listed)

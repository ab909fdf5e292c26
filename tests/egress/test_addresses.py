from ipaddress import IPv4Address, IPv6Address, ip_address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foliot.egress.addresses import Verdict, classify, unwrap

CASES = {
    Verdict.PUBLIC: "1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 "
    "172.32.0.0 223.255.255.255 2606:4700::1 ::ffff:1.1.1.1 64:ff9b::101:101 2002:101:101::",
    Verdict.LOOPBACK: "127.0.0.1 127.255.255.254 ::1 ::1%lo ::ffff:127.0.0.1 ::7f00:1 "
    "::ffff:0:7f00:1 2002:7f00:1::",
    Verdict.PRIVATE: "10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1 100.64.0.1 "
    "::ffff:100.64.0.1 fd00::1 fec0::1 64:ff9b::a00:1",
    Verdict.LINK_LOCAL: "169.254.169.254 fe80::1 fe80::1%eth0 ::ffff:169.254.169.254 "
    "64:ff9b::a9fe:a9fe 64:ff9b:1::a9fe:a9fe 2002:a9fe:a9fe:: ::a9fe:a9fe",
    Verdict.METADATA: "fd00:ec2::254 fd00:ec2::254%1 168.63.129.16 100.100.100.200",
    Verdict.UNSPECIFIED: "0.0.0.0 0.1.2.3 :: ::ffff:0.0.0.0",
    Verdict.MULTICAST: "224.0.0.1 ff02::1",
    Verdict.RESERVED: "192.0.0.192 192.0.2.1 192.88.99.1 198.19.0.1 198.51.100.1 203.0.113.1 "
    "255.255.255.255 2001::1 2001:db8::1 3fff::1 100::1 4000::1 64:ff9b:1::101:101 ::101:101",
}


@pytest.mark.parametrize("verdict", CASES)
def test_verdicts(verdict):
    addresses = CASES[verdict].split()
    assert {text: classify(ip_address(text)) for text in addresses} == dict.fromkeys(
        addresses, verdict
    )


@settings(derandomize=True, database=None, deadline=None)
@given(st.ip_addresses(v=4))
def test_wrapping_an_address_in_ipv6_does_not_change_its_verdict(address: IPv4Address):
    for wrapped in (
        IPv6Address(f"::ffff:{address}"),
        IPv6Address(f"64:ff9b::{address}"),
        IPv6Address(0x2002 << 112 | int(address) << 80 | 1),
    ):
        assert (unwrap(wrapped), classify(wrapped)) == (address, classify(address))

"""What kind of place an IP address is. Pure.

The tables are our own because `ipaddress.is_global` differs between Python builds, and calls
several ways of writing a loopback address global.
"""

from enum import Enum
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_network

Address = IPv4Address | IPv6Address


class Verdict(Enum):
    """Each value completes the sentence "The address is ..."."""

    PUBLIC = "public"
    LOOPBACK = "a loopback address"
    PRIVATE = "a private address"
    MULTICAST = "a multicast address"
    RESERVED = "a reserved address"
    LINK_LOCAL = "a link-local address"
    METADATA = "a cloud metadata address"
    UNSPECIFIED = "an unspecified address"


NEVER = frozenset({Verdict.LINK_LOCAL, Verdict.METADATA, Verdict.UNSPECIFIED})
"""No policy and no allowed range reopens these."""

# The first match wins.
_RANGES = [
    (ip_network(cidr), verdict)
    for cidr, verdict in [
        ("168.63.129.16/32", Verdict.METADATA),  # Azure's host agent; no RFC
        ("100.100.100.200/32", Verdict.METADATA),  # Alibaba Cloud; no RFC
        ("0.0.0.0/8", Verdict.UNSPECIFIED),  # RFC 1122
        ("10.0.0.0/8", Verdict.PRIVATE),  # RFC 1918
        ("100.64.0.0/10", Verdict.PRIVATE),  # RFC 6598, carrier-grade NAT
        ("127.0.0.0/8", Verdict.LOOPBACK),  # RFC 1122
        ("169.254.0.0/16", Verdict.LINK_LOCAL),  # RFC 3927
        ("172.16.0.0/12", Verdict.PRIVATE),  # RFC 1918
        ("192.0.0.0/24", Verdict.RESERVED),  # RFC 6890, protocol assignments
        ("192.0.2.0/24", Verdict.RESERVED),  # RFC 5737, documentation
        ("192.88.99.0/24", Verdict.RESERVED),  # RFC 7526, 6to4 relays
        ("192.168.0.0/16", Verdict.PRIVATE),  # RFC 1918
        ("198.18.0.0/15", Verdict.RESERVED),  # RFC 2544, benchmarking
        ("198.51.100.0/24", Verdict.RESERVED),  # RFC 5737, documentation
        ("203.0.113.0/24", Verdict.RESERVED),  # RFC 5737, documentation
        ("224.0.0.0/4", Verdict.MULTICAST),  # RFC 5771
        ("240.0.0.0/4", Verdict.RESERVED),  # RFC 1112; holds the broadcast address
        ("0.0.0.0/0", Verdict.PUBLIC),
        ("fd00:ec2::254/128", Verdict.METADATA),  # AWS; no RFC
        ("::/128", Verdict.UNSPECIFIED),  # RFC 4291
        ("::1/128", Verdict.LOOPBACK),  # RFC 4291
        ("2001::/23", Verdict.RESERVED),  # RFC 2928, protocol assignments; holds Teredo
        ("2001:db8::/32", Verdict.RESERVED),  # RFC 3849, documentation
        ("3fff::/20", Verdict.RESERVED),  # RFC 9637, documentation
        ("fc00::/7", Verdict.PRIVATE),  # RFC 4193
        ("fe80::/10", Verdict.LINK_LOCAL),  # RFC 4291
        ("fec0::/10", Verdict.PRIVATE),  # RFC 3879, site-local
        ("ff00::/8", Verdict.MULTICAST),  # RFC 4291
        ("2000::/3", Verdict.PUBLIC),  # RFC 3587, global unicast
    ]
]

# IPv6 ranges that carry an IPv4 address, and how far from the right it sits.
_CARRIERS = {
    IPv6Network("::ffff:0:0/96"): 0,  # RFC 4291, mapped
    IPv6Network("64:ff9b::/96"): 0,  # RFC 6052, NAT64
    IPv6Network("2002::/16"): 80,  # RFC 3056, 6to4
}
# These lead wherever the local network says, so they are never public, whatever they carry.
_LOCAL_CARRIERS = {
    IPv6Network("::/96"): 0,  # RFC 4291, IPv4-compatible
    IPv6Network("::ffff:0:0:0/96"): 0,  # RFC 2765, translated
    IPv6Network("64:ff9b:1::/96"): 0,  # RFC 8215, local NAT64
}


def unwrap(address: Address) -> Address:
    """Where packets end up: the IPv4 address inside an IPv6 one, and never a zone."""
    if isinstance(address, IPv4Address):
        return address
    if int(address) > 1:  # :: and ::1 lie within ::/96, but carry nothing.
        for network, shift in (_CARRIERS | _LOCAL_CARRIERS).items():
            if address in network:
                return IPv4Address(int(address) >> shift & 0xFFFF_FFFF)
    return IPv6Address(int(address))


def classify(address: Address) -> Verdict:
    inner = unwrap(address)
    verdict = next((verdict for network, verdict in _RANGES if inner in network), Verdict.RESERVED)
    if verdict is Verdict.PUBLIC and any(address in network for network in _LOCAL_CARRIERS):
        return Verdict.RESERVED
    return verdict

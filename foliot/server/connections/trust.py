"""What gunicorn's settings let a peer say in its headers."""

import ipaddress
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from foliot.web import wire


class Trust(NamedTuple):
    scheme_headers: Mapping[str, str]
    """Each with the value that means https."""
    forwarder_headers: Collection[str]
    header_map: str

    def keeps_underscored(self, name: str) -> bool:
        """WSGI cannot tell X_Forwarded_For, which a proxy passes on, from the header it sets."""
        if name in self.forwarder_headers or "*" in self.forwarder_headers:
            return True
        if self.header_map not in ("drop", "dangerous"):
            raise wire.not_http("a header's name has an underscore")
        return self.header_map == "dangerous"


@lru_cache(maxsize=1024)
def trust_in(host: str | None, cfg: Any) -> Trust:
    """`host` is None for a unix socket, whose peer is always trusted."""
    if (
        host is None
        or "*" in cfg.forwarded_allow_ips
        or any(ipaddress.ip_address(host) in each for each in cfg.forwarded_allow_networks())
    ):
        return Trust(cfg.secure_scheme_headers, cfg.forwarder_headers, cfg.header_map)
    return Trust({}, (), cfg.header_map)

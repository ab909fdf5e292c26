"""Handlers live only on the hosts in HANDLER_ALLOWED_HOSTS."""

import os
import re

from foliot.plugin import Destination, EgressPolicy, Refused, hookimpl

VARIABLE = "HANDLER_ALLOWED_HOSTS"


class AllowedHosts(EgressPolicy):
    name = "allowed_hosts"

    def __init__(self, listed: str) -> None:
        entries = [entry.strip().lower().removesuffix(".") for entry in listed.split(",")]
        self._hosts = {entry for entry in entries if entry}
        if not all(re.fullmatch(r"(\*\.)?[a-z0-9_.-]+", host) for host in self._hosts):
            raise ValueError(
                f"{VARIABLE} must be host names without scheme or port, "
                "such as api.example.com,*.example.org"
            )
        self._suffixes = tuple(host[1:] for host in self._hosts if host.startswith("*."))

    def check_url(self, destination: Destination) -> None:
        if destination.scheme != "https":
            raise Refused("must be an https URL")
        if not self._lists(destination.host):
            raise Refused("must be on a host that this server allows")

    def check_address(self, destination: Destination) -> None:
        # Again, because an operator token's URLs never pass through check_url.
        if not self._lists(destination.host):
            raise Refused(f"the host is not in {VARIABLE}")
        # Whoever controls a listed name can point it at any address.
        if not (destination.public or destination.allowed_range):
            raise Refused("a listed host must have a public address, or one in an allowed range")

    def _lists(self, host: str) -> bool:
        return host in self._hosts or host.endswith(self._suffixes)


@hookimpl
def foliot_egress_policies() -> list[EgressPolicy]:
    return [AllowedHosts(os.environ.get(VARIABLE, ""))]

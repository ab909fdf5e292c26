"""Decides where a handler may live: at registration, and again at each connection."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from ipaddress import ip_address, ip_network

from foliot.common.logs import quoted
from foliot.egress.addresses import NEVER, Address, Verdict, classify, unwrap
from foliot.egress.urls import Endpoint, read_plain_url, read_url
from foliot.errors import StartupError
from foliot.extensions.plugin_calls import run_check
from foliot.extensions.registry import Plugins
from foliot.plugin import Destination, EgressPolicy, Refused
from foliot.settings import Network, Settings

_LOCALHOST = (ip_address("127.0.0.1"), ip_address("::1"))


class Guard:
    def __init__(self, policy: EgressPolicy, allowed_ranges: Iterable[Network]) -> None:
        self.policy = policy
        self.allowed_ranges = tuple(allowed_ranges)
        self._label = f"egress policy '{policy.name}'"

    def check_url(self, url: str, *, trusted: bool) -> None:
        """The check at registration. A reason reads on from the field's name: "must be ..."."""
        if trusted:
            read_url(url)
            return
        endpoint = read_plain_url(url).endpoint
        address = endpoint.literal
        if address is not None and (verdict := classify(address)) in NEVER:
            raise Refused(f"must not be {verdict.value}")
        run_check(self._label, self.policy.check_url, self._destination(endpoint, address))

    def check_address(self, endpoint: Endpoint, address: Address) -> None:
        """The check before a connection. Its reason is for the server's log, not for a tenant."""
        verdict = classify(address)
        if verdict in NEVER:
            raise Refused(f"{address} is {verdict.value}, which no setting allows")
        try:
            run_check(self._label, self.policy.check_address, self._destination(endpoint, address))
        except Refused as refusal:
            raise Refused(
                f"{address} is {verdict.value}, and {self._label} refuses it ({refusal})"
            ) from None

    def foresee(self, url: str) -> str | None:
        """Say so if pushes to this URL will be refused, as far as can be told without DNS."""
        try:
            endpoint = read_url(url).endpoint
        except Refused as refusal:
            return f"The handler URL {refusal}."
        addresses: Sequence[Address] = ()
        if endpoint.literal is not None:
            addresses = [endpoint.literal]
        elif _within(endpoint.name, "localhost"):
            addresses = _LOCALHOST
        reasons = []
        for address in addresses:
            try:
                self.check_address(endpoint, address)
                return None
            except Refused as refusal:
                reasons.append(str(refusal))
        if not reasons:
            return None
        remedy = self.remedy(endpoint, addresses)
        return f"Pushes to {endpoint} will fail with blocked_address: {reasons[0]}.{remedy}"

    def remedy(self, endpoint: Endpoint, refused: Iterable[Address]) -> str:
        """A sentence, with a space before it, giving the setting that allows these; or nothing."""
        ranges = [ip_network(unwrap(a)) for a in refused if self._listing_allows(endpoint, a)]
        if not ranges:
            return ""
        listed = ",".join(map(str, dict.fromkeys([*self.allowed_ranges, *ranges])))
        return f" To allow it, set FOLIOT_HANDLER_ALLOW_CIDRS={listed}"

    def _listing_allows(self, endpoint: Endpoint, address: Address) -> bool:
        if classify(address) in NEVER:
            return False
        listed = replace(self._destination(endpoint, address), allowed_range=True)
        try:
            run_check(self._label, self.policy.check_address, listed)
        except Refused:
            return False
        return True

    def _destination(self, endpoint: Endpoint, address: Address | None) -> Destination:
        if address is None:
            public = not (_within(endpoint.name, "localhost") or _within(endpoint.name, "internal"))
            allowed_range = False
        else:
            public = classify(address) is Verdict.PUBLIC
            address = unwrap(address)
            allowed_range = any(address in network for network in self.allowed_ranges)
        return Destination(
            scheme=endpoint.scheme,
            host=endpoint.name,
            port=endpoint.port,
            address=address,
            public=public,
            allowed_range=allowed_range,
        )


def _within(name: str, domain: str) -> bool:
    return name.rpartition(".")[2] == domain


def build_guard(settings: Settings, plugins: Plugins, *, production_signs: Sequence[str]) -> Guard:
    """`production_signs` are the reasons to think that this is production, as clauses."""
    policy = plugins.egress_policies.get(settings.handler_egress)
    if policy is None:
        raise StartupError(
            f"FOLIOT_HANDLER_EGRESS is {quoted(settings.handler_egress)}, but no plugin provides "
            f"that policy. Installed: {', '.join(sorted(plugins.egress_policies)) or 'none'}."
        )
    if policy.development_only and production_signs:
        raise StartupError(
            f"FOLIOT_HANDLER_EGRESS={policy.name} is for development only, and this looks like "
            f"production: {'; '.join(production_signs)}. Unset it, and list the ranges of "
            "private handlers in FOLIOT_HANDLER_ALLOW_CIDRS."
        )
    return Guard(policy, settings.handler_allow_cidrs)

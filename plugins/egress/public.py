"""The default: handlers live on the public internet, or in a range that the server lists."""

from foliot.plugin import Destination, EgressPolicy, Refused, hookimpl


class Public(EgressPolicy):
    name = "public"

    def check_url(self, destination: Destination) -> None:
        if destination.scheme != "https":
            raise Refused("must be an https URL")
        # Listed ranges do not count here: only an operator token may point an app into one.
        if not destination.public:
            raise Refused("must be a public address, not a loopback, private or internal one")

    def check_address(self, destination: Destination) -> None:
        if not (destination.public or destination.allowed_range):
            raise Refused("only public addresses and listed ranges are allowed")


@hookimpl
def foliot_egress_policies() -> list[EgressPolicy]:
    return [Public()]

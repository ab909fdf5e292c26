"""For development: handlers live anywhere that Foliot connects to at all."""

from foliot.plugin import Destination, EgressPolicy, hookimpl


class Open(EgressPolicy):
    name = "open"
    development_only = True

    def check_url(self, destination: Destination) -> None:
        return

    def check_address(self, destination: Destination) -> None:
        return


@hookimpl
def foliot_egress_policies() -> list[EgressPolicy]:
    return [Open()]

"""No check at all, for a trusted network."""

from typing import Any

from foliot.plugin import AuthMode, Delivery, hookimpl


class Unchecked(AuthMode):
    name = "none"

    def verify(self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]) -> None:
        return

    def sign(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> dict[str, str]:
        return {}


@hookimpl
def foliot_auth_modes() -> list[AuthMode]:
    return [Unchecked()]

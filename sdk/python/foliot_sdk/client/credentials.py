"""An app's keys and secrets."""

from collections.abc import Iterator
from typing import cast

from foliot_sdk.client.routes import listing, route
from foliot_sdk.client.transport import Transport, members
from foliot_sdk.replies import (
    AuditEntry,
)


class CredentialRoutes(Transport):
    @route
    def rotate_api_key(self, reason: str) -> str:
        reply = self.request("POST", self._in_app("api-key", "rotate"), json={"reason": reason})
        return cast(str, reply["apiKey"])

    @route
    def reveal_signing_secret(self, reason: str) -> str:
        path = self._in_app("signing-secret", "reveal")
        return cast(str, self.request("POST", path, json={"reason": reason})["signingSecret"])

    @route
    def rotate_signing_secret(self, reason: str, *, rollover_seconds: int | None = None) -> str:
        """Returns when the old secret stops signing."""
        body = members(reason=reason, rollover_seconds=rollover_seconds)
        reply = self.request("POST", self._in_app("signing-secret", "rotate"), json=body)
        return cast(str, reply["rolloverEndsAt"])

    @listing
    def list_audit(self) -> Iterator[AuditEntry]:
        return self.pages(self._in_app("audit"))

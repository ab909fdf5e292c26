"""An app's keys and secrets."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal, cast

from foliot_sdk.client.routes import listing, route
from foliot_sdk.client.transport import Transport, members
from foliot_sdk.replies import AuditEntry, CreatedKey, Key

Scope = Literal["read", "start", "work", "deploy"]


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

    @route
    def create_key(
        self,
        name: str,
        scope: Scope,
        *,
        expires_at: datetime | str | None = None,
        reason: str | None = None,
    ) -> CreatedKey:
        """Its `apiKey` cannot be read again."""
        body = members(name=name, scope=scope, expires_at=expires_at, reason=reason)
        return cast(CreatedKey, self.request("POST", self._in_app("keys"), json=body))

    @listing
    def list_keys(self) -> Iterator[Key]:
        return self.pages(self._in_app("keys"))

    @route
    def delete_key(self, key_id: str, *, reason: str | None = None) -> None:
        self.request("DELETE", self._in_app("keys", key_id), json=members(reason=reason))

    @listing
    def list_audit(self) -> Iterator[AuditEntry]:
        return self.pages(self._in_app("audit"))

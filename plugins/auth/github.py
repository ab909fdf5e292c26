"""GitHub's signature of the body, which Gitea and Forgejo also send."""

import hmac
from typing import Any

from marshmallow import Schema

from foliot.plugin import AuthMode, Delivery, hookimpl

from ._proof import FORGE_SIGNATURES, after_prefix, check_signatures, secret_field

HEADER = "X-Hub-Signature-256"


class GitHub(AuthMode):
    name = "github"

    class Config(Schema):
        secret_from = secret_field()

    def verify(self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]) -> None:
        signature = after_prefix(delivery, HEADER, "sha256=")
        check_signatures([signature], _digest(delivery, secrets), HEADER)

    def sign(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> dict[str, str]:
        return {HEADER: f"sha256={_digest(delivery, secrets).hex()}"}

    def proof_headers(self, config: dict[str, Any]) -> tuple[str, ...]:
        return FORGE_SIGNATURES


def _digest(delivery: Delivery, secrets: dict[str, str]) -> bytes:
    return hmac.digest(secrets["secret"].encode(), delivery.body, "sha256")


@hookimpl
def foliot_auth_modes() -> list[AuthMode]:
    return [GitHub()]

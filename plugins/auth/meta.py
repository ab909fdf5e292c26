"""Meta's webhooks (WhatsApp, Messenger, Instagram): GitHub's signature, and a GET to subscribe."""

from typing import Any

from foliot.plugin import AuthMode, Delivery, Refused, Reply, hookimpl

from ._proof import same_text, secret_field
from .github import GitHub


class Meta(GitHub):
    name = "meta"
    methods = ("POST", "GET")
    default_reply = Reply(b"")
    handshake_secrets = ("verify_token",)

    class Config(GitHub.Config):
        verify_token_from = secret_field()

    def unsigned_handshake(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> Reply | None:
        if delivery.method != "GET" or delivery.query.get("hub.mode") != "subscribe":
            return None
        if not same_text(delivery.query.get("hub.verify_token", ""), secrets["verify_token"]):
            raise Refused("hub.verify_token is missing or does not match")
        return Reply(delivery.query.get("hub.challenge", "").encode())


@hookimpl
def foliot_auth_modes() -> list[AuthMode]:
    return [Meta()]

"""Zoom's signature of the time and the body, and its check of the address."""

import hmac
from typing import Any

from marshmallow import Schema

from foliot.plugin import AuthMode, Delivery, Refused, Reply, hookimpl

from ._proof import (
    after_prefix,
    check_signatures,
    json_object,
    max_age_field,
    seconds_now,
    secret_field,
    signed_time,
)

HEADER = "X-Zm-Signature"
TIME_HEADER = "X-Zm-Request-Timestamp"
VALIDATION = "endpoint.url_validation"


class Zoom(AuthMode):
    name = "zoom"
    default_reply = Reply(b"")  # Zoom takes 200 and 204, but not 202.

    class Config(Schema):
        secret_from = secret_field()
        max_age_seconds = max_age_field(None)

    def verify(self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]) -> None:
        signature = after_prefix(delivery, HEADER, "v0=")
        time = signed_time(delivery, TIME_HEADER, config["max_age_seconds"])
        check_signatures([signature], _digest(_signed(time, delivery), secrets), HEADER)

    def sign(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> dict[str, str]:
        time = seconds_now(delivery)
        return {TIME_HEADER: time, HEADER: f"v0={_digest(_signed(time, delivery), secrets).hex()}"}

    def proof_headers(self, config: dict[str, Any]) -> tuple[str, ...]:
        return (HEADER,)

    def handshake(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> Reply | None:
        # Looking at the bytes first spares ordinary events a second parse.
        body = json_object(delivery) if VALIDATION.encode() in delivery.body else {}
        if body.get("event") != VALIDATION:
            return None
        match body:
            # The answer is made with the key that signs events, so it must never pass for one.
            case {"payload": {"plainToken": str(token)}} if token.isascii() and ":" not in token:
                answer = _digest(token.encode(), secrets).hex()
                return Reply.json({"plainToken": token, "encryptedToken": answer})
        raise Refused("the check of the address has no plainToken of the form that Zoom sends")


def _signed(time: str, delivery: Delivery) -> bytes:
    return f"v0:{time}:".encode() + delivery.body


def _digest(message: bytes, secrets: dict[str, str]) -> bytes:
    return hmac.digest(secrets["secret"].encode(), message, "sha256")


@hookimpl
def foliot_auth_modes() -> list[AuthMode]:
    return [Zoom()]

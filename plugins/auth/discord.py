"""Discord's Ed25519 signature of the time and the body: interactions and webhook events."""

import re
from typing import Any

from marshmallow import Schema

from foliot.plugin import AuthMode, Delivery, KeyPair, Refused, Reply, hookimpl

from ._keys import as_pem, private_key
from ._proof import (
    decode,
    json_object,
    max_age_field,
    mismatch,
    required_header,
    seconds_now,
    secret_field,
    signed_time,
)

HEADER = "X-Signature-Ed25519"
TIME_HEADER = "X-Signature-Timestamp"

_EVENT_TAKEN = Reply(b"", 204, "application/json")
_PONG = Reply.json({"type": 1})
# Each of these gives the run 15 minutes to answer through Discord's API.
_THINKING = Reply.json({"type": 5})
_UPDATE_LATER = Reply.json({"type": 6})
_NO_CHOICES = Reply.json({"type": 8, "data": {"choices": []}})


class Discord(AuthMode):
    name = "discord"
    refusal_status = 401  # Discord sends bad signatures on purpose, and insists on this.

    class Config(Schema):
        secret_from = secret_field()
        max_age_seconds = max_age_field(None)

    def verify(self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]) -> None:
        from cryptography.exceptions import InvalidSignature
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

        signature = decode(required_header(delivery, HEADER), "hex")
        if len(signature) != 64:
            raise Refused(f"the {HEADER} header is malformed: it is not 64 bytes in hex")
        time = signed_time(delivery, TIME_HEADER, config["max_age_seconds"])
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(secrets["secret"]))
        try:
            key.verify(signature, time.encode() + delivery.body)
        except InvalidSignature:
            raise mismatch(HEADER) from None

    def sign(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> dict[str, str]:
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        key, time = private_key(secrets, Ed25519PrivateKey, "an Ed25519 key"), seconds_now(delivery)
        return {TIME_HEADER: time, HEADER: key.sign(time.encode() + delivery.body).hex()}

    def make_key_pair(self, config: dict[str, Any]) -> KeyPair:
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        key = Ed25519PrivateKey.generate()
        public = key.public_key().public_bytes_raw().hex()
        return KeyPair(private_key=as_pem(key), secrets={"secret": public})

    def proof_headers(self, config: dict[str, Any]) -> tuple[str, ...]:
        return (HEADER,)

    def check_secret(self, secret: str) -> None:
        if not re.fullmatch(r"[0-9a-fA-F]{64}", secret):
            raise Refused("it must be the application's Public Key, which is 64 hex digits")

    def handshake(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> Reply | None:
        match json_object(delivery):
            case {"type": 0}:
                return _EVENT_TAKEN
            # Type 1 is a ping among interactions, and an event among webhook events.
            case {"type": 1, **rest} if "event" not in rest:
                return _PONG
        return None

    def reply_to(self, delivery: Delivery, config: dict[str, Any], outcome: str) -> Reply:
        match json_object(delivery):
            case {"type": 1}:
                return _EVENT_TAKEN
            case {"type": 3}:  # A button or a menu.
                return _UPDATE_LATER
            case {"type": 4}:  # Autocomplete, which cannot be put off.
                return _NO_CHOICES
        return _THINKING


@hookimpl
def foliot_auth_modes() -> list[AuthMode]:
    return [Discord()]

"""SendGrid's ECDSA signature of the time and the body."""

import base64
from typing import Any

from marshmallow import Schema

from foliot.plugin import AuthMode, Delivery, KeyPair, Refused, hookimpl

from ._keys import as_pem, private_key
from ._proof import (
    decode,
    encode,
    max_age_field,
    mismatch,
    required_header,
    seconds_now,
    secret_field,
    signed_time,
)

HEADER = "X-Twilio-Email-Event-Webhook-Signature"
TIME_HEADER = "X-Twilio-Email-Event-Webhook-Timestamp"


class SendGrid(AuthMode):
    name = "sendgrid"

    class Config(Schema):
        secret_from = secret_field()
        max_age_seconds = max_age_field(None)

    def verify(self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]) -> None:
        from cryptography.exceptions import InvalidSignature

        signature = decode(required_header(delivery, HEADER), "base64")
        if not signature:
            raise Refused(f"the {HEADER} header is malformed: it is not base64")
        time = signed_time(delivery, TIME_HEADER, config["max_age_seconds"])
        try:
            _public_key(secrets["secret"]).verify(
                signature, time.encode() + delivery.body, _ecdsa()
            )
        except InvalidSignature:
            raise mismatch(HEADER) from None

    def sign(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> dict[str, str]:
        from cryptography.hazmat.primitives.asymmetric.ec import EllipticCurvePrivateKey

        key, time = (
            private_key(secrets, EllipticCurvePrivateKey, "an EC key"),
            seconds_now(delivery),
        )
        signature = key.sign(time.encode() + delivery.body, _ecdsa())
        return {TIME_HEADER: time, HEADER: encode(signature, "base64")}

    def make_key_pair(self, config: dict[str, Any]) -> KeyPair:
        from cryptography.hazmat.primitives.asymmetric import ec
        from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

        key = ec.generate_private_key(ec.SECP256R1())
        public = key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        return KeyPair(private_key=as_pem(key), secrets={"secret": encode(public, "base64")})

    def proof_headers(self, config: dict[str, Any]) -> tuple[str, ...]:
        return (HEADER,)

    def check_secret(self, secret: str) -> None:
        _public_key(secret)


def _public_key(secret: str) -> Any:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.ec import EllipticCurvePublicKey
    from cryptography.hazmat.primitives.serialization import load_der_public_key

    try:
        key = load_der_public_key(base64.b64decode(secret))
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, EllipticCurvePublicKey):
        raise Refused("it must be the webhook's Verification Key, in base64 as SendGrid shows it")
    return key


def _ecdsa() -> Any:
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.asymmetric import ec

    return ec.ECDSA(hashes.SHA256())


@hookimpl
def foliot_auth_modes() -> list[AuthMode]:
    return [SendGrid()]

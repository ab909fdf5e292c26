"""Stripe's signature of the time and the body."""

import hmac
import re
from typing import Any

from marshmallow import Schema

from foliot.plugin import AuthMode, Delivery, Refused, hookimpl

from ._proof import (
    check_signatures,
    check_time,
    max_age_field,
    required_header,
    seconds_now,
    secret_field,
)

HEADER = "Stripe-Signature"


class Stripe(AuthMode):
    name = "stripe"

    class Config(Schema):
        secret_from = secret_field()
        max_age_seconds = max_age_field(300)

    def verify(self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]) -> None:
        entries = [entry.strip() for entry in required_header(delivery, HEADER).split(",")]
        times = [entry[2:] for entry in entries if entry.startswith("t=")]
        signatures = [entry[3:] for entry in entries if entry.startswith("v1=")]
        if not times or not signatures:
            raise Refused(f"the {HEADER} header is malformed: it needs a t= and a v1= entry")
        check_time(delivery, times[0], HEADER, config["max_age_seconds"])
        check_signatures(signatures, _digest(times[0], delivery, secrets), HEADER)

    def sign(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> dict[str, str]:
        time = seconds_now(delivery)
        return {HEADER: f"t={time},v1={_digest(time, delivery, secrets).hex()}"}

    def proof_headers(self, config: dict[str, Any]) -> tuple[str, ...]:
        return (HEADER,)

    def check_secret(self, secret: str) -> None:
        if re.match(r"[spr]k_(live|test)_", secret):
            raise Refused("it is an API key; use the endpoint's signing secret (whsec_...)")


def _digest(time: str, delivery: Delivery, secrets: dict[str, str]) -> bytes:
    # The key is the whole whsec_ text, where Standard Webhooks would decode it.
    return hmac.digest(secrets["secret"].encode(), f"{time}.".encode() + delivery.body, "sha256")


@hookimpl
def foliot_auth_modes() -> list[AuthMode]:
    return [Stripe()]

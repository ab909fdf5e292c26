"""Paddle Billing's signature of the time and the body."""

import hmac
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

HEADER = "Paddle-Signature"


class Paddle(AuthMode):
    name = "paddle"

    class Config(Schema):
        secret_from = secret_field()
        max_age_seconds = max_age_field(300)

    def verify(self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]) -> None:
        entries = [entry.strip() for entry in required_header(delivery, HEADER).split(";")]
        times = [entry[3:] for entry in entries if entry.startswith("ts=")]
        signatures = [entry[3:] for entry in entries if entry.startswith("h1=")]
        if not times or not signatures:
            raise Refused(f"the {HEADER} header is malformed: it needs a ts= and an h1= entry")
        check_time(delivery, times[0], HEADER, config["max_age_seconds"], refuse_future=True)
        check_signatures(signatures, _digest(times[0], delivery, secrets), HEADER)

    def sign(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> dict[str, str]:
        time = seconds_now(delivery)
        return {HEADER: f"ts={time};h1={_digest(time, delivery, secrets).hex()}"}

    def proof_headers(self, config: dict[str, Any]) -> tuple[str, ...]:
        return (HEADER,)

    def check_secret(self, secret: str) -> None:
        if secret.startswith(("pdl_live_apikey_", "pdl_sdbx_apikey_")):
            raise Refused("it is an API key; use the notification destination's secret key")


def _digest(time: str, delivery: Delivery, secrets: dict[str, str]) -> bytes:
    return hmac.digest(secrets["secret"].encode(), f"{time}:".encode() + delivery.body, "sha256")


@hookimpl
def foliot_auth_modes() -> list[AuthMode]:
    return [Paddle()]

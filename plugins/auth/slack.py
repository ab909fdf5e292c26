"""Slack's signature of the time and the body: events, slash commands and interactions."""

import hmac
import re
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl

from marshmallow import Schema

from foliot.plugin import AuthMode, Delivery, Refused, Reply, hookimpl

from ._proof import (
    after_prefix,
    check_signatures,
    check_time,
    max_age_field,
    required_header,
    seconds_now,
    secret_field,
)

HEADER = "X-Slack-Signature"
TIME_HEADER = "X-Slack-Request-Timestamp"
FORM = "application/x-www-form-urlencoded"


class Slack(AuthMode):
    name = "slack"
    media_types = ("application/json", FORM)

    class Config(Schema):
        secret_from = secret_field()
        max_age_seconds = max_age_field(300)

    def verify(self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]) -> None:
        signature = after_prefix(delivery, HEADER, "v0=")
        time = required_header(delivery, TIME_HEADER)
        check_time(delivery, time, TIME_HEADER, config["max_age_seconds"], refuse_future=True)
        check_signatures([signature], _digest(time, delivery, secrets), HEADER)

    def sign(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> dict[str, str]:
        time = seconds_now(delivery)
        return {TIME_HEADER: time, HEADER: f"v0={_digest(time, delivery, secrets).hex()}"}

    def proof_headers(self, config: dict[str, Any]) -> tuple[str, ...]:
        return (HEADER,)

    def check_secret(self, secret: str) -> None:
        if re.match(r"(xox[a-z]|xapp)-", secret):
            raise Refused("it is an API token; use the app's Signing Secret")

    def parse(self, delivery: Delivery) -> Any:
        if delivery.media_type != FORM:
            return super().parse(delivery)
        form = dict(parse_qsl(delivery.body.decode(), keep_blank_values=True, errors="strict"))
        if form.keys() != {"payload"}:
            return form
        # An interaction, such as a pressed button, is JSON inside a single form field.
        return super().parse(replace(delivery, body=form["payload"].encode()))

    def unsigned_handshake(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> Reply | None:
        # Slack does not sign its check of a command's certificate.
        is_check = delivery.media_type == FORM and b"&ssl_check=1&" in b"&%b&" % delivery.body
        return Reply(b"") if is_check else None

    def reply_to(self, delivery: Delivery, config: dict[str, Any], outcome: str) -> Reply | None:
        # Whatever else a command or an interaction got back would be shown to its user.
        return Reply(b"") if delivery.media_type == FORM else None

    def handshake(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> Reply | None:
        # Looking at the bytes first spares ordinary events a second parse.
        if b"url_verification" not in delivery.body:
            return None
        try:
            body = self.parse(delivery)
        except ValueError:
            return None
        match body:
            case {"type": "url_verification", "challenge": str(challenge)}:
                return Reply.json({"challenge": challenge})
        return None


def _digest(time: str, delivery: Delivery, secrets: dict[str, str]) -> bytes:
    return hmac.digest(secrets["secret"].encode(), f"v0:{time}:".encode() + delivery.body, "sha256")


@hookimpl
def foliot_auth_modes() -> list[AuthMode]:
    return [Slack()]

"""An HMAC of the body in a header of the user's choice. The time, if any, is not signed."""

import hmac
from typing import Any

from marshmallow import Schema, ValidationError, fields, validate, validates_schema

from foliot.plugin import AuthMode, Delivery, Refused, hookimpl

from ._proof import (
    FORGE_SIGNATURES,
    check_signatures,
    check_time,
    encode,
    header_field,
    required_header,
    seconds_now,
    secret_field,
)

_PREFIX = "must be the text before each signature, such as v1="
_SEPARATOR = "must be ',', ';' or a space"


class Hmac(AuthMode):
    name = "hmac"

    class Config(Schema):
        secret_from = secret_field()
        header = header_field(required=True)
        algorithm = fields.String(
            load_default="sha256", validate=validate.OneOf(["sha1", "sha256", "sha512"])
        )
        encoding = fields.String(load_default="hex", validate=validate.OneOf(["hex", "base64"]))
        prefix = fields.String(validate=validate.Regexp(r"[!-~][ -~]{0,63}\Z", error=_PREFIX))
        separator = fields.String(validate=validate.Regexp(r"[,; ]\Z", error=_SEPARATOR))
        timestamp_header = header_field(required=False)
        max_age_seconds = fields.Integer(strict=True, validate=validate.Range(min=1))

        @validates_schema
        def check_timestamp_header(self, data: dict[str, Any], **_: Any) -> None:
            if "max_age_seconds" in data and "timestamp_header" not in data:
                raise ValidationError(
                    "needs timestamp_header, to say which header holds the time", "max_age_seconds"
                )
            if "separator" in data and data["separator"] in data.get("prefix", ""):
                raise ValidationError("must not be part of prefix", "separator")
            if data.get("timestamp_header", "").lower() == data["header"].lower():
                raise ValidationError("must differ from header", "timestamp_header")

    def verify(self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]) -> None:
        header = config["header"]
        signatures = _signatures(required_header(delivery, header), config)
        if time_header := config.get("timestamp_header"):
            time = required_header(delivery, time_header)
            check_time(delivery, time, time_header, config.get("max_age_seconds"))
        expected = _digest(delivery, config, secrets)
        check_signatures(signatures, expected, header, config["encoding"])

    def sign(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> dict[str, str]:
        signature = encode(_digest(delivery, config, secrets), config["encoding"])
        headers = {config["header"]: config.get("prefix", "") + signature}
        if time_header := config.get("timestamp_header"):
            headers[time_header] = seconds_now(delivery)
        return headers

    def proof_headers(self, config: dict[str, Any]) -> tuple[str, ...]:
        return (config["header"], *FORGE_SIGNATURES)


def _signatures(value: str, config: dict[str, Any]) -> list[str]:
    """A sender that is changing its key signs with both."""
    prefix = config.get("prefix")
    separator = config.get("separator", "," if prefix and "," not in prefix else None)
    entries = [entry.strip() for entry in value.split(separator)] if separator else [value]
    if prefix is None:
        return [entry.removeprefix(f"{config['algorithm']}=") for entry in entries]
    if signatures := [entry.removeprefix(prefix) for entry in entries if entry.startswith(prefix)]:
        return signatures
    raise Refused(f"the {config['header']} header is malformed: no entry starts with {prefix}")


def _digest(delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]) -> bytes:
    return hmac.digest(secrets["secret"].encode(), delivery.body, config["algorithm"])


@hookimpl
def foliot_auth_modes() -> list[AuthMode]:
    return [Hmac()]

"""Standard Webhooks' signature of the id, the time and the body: Svix, Clerk, GitLab and others."""

import base64
import hmac
import re
import uuid
from typing import Any

from marshmallow import Schema

from foliot.plugin import AuthMode, Delivery, Refused, hookimpl

from ._proof import (
    check_signatures,
    check_time,
    encode,
    max_age_field,
    required_header,
    seconds_now,
    secret_field,
)

# The specification asks for 24, but Svix has issued keys of 18.
_MIN_KEY_BYTES = 16


class StandardWebhooks(AuthMode):
    name = "standard_webhooks"

    class Config(Schema):
        secret_from = secret_field()
        max_age_seconds = max_age_field(300)

    def verify(self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]) -> None:
        id_header, time_header, header = _header_names(delivery)
        entries = required_header(delivery, header).split()
        signatures = [entry[3:] for entry in entries if entry.startswith("v1,")]
        if not signatures:
            raise Refused(f"the {header} header is malformed: it has no v1 entry")
        message_id = required_header(delivery, id_header)
        if not re.fullmatch(r"[ -\xff]+", message_id):
            raise Refused(f"the {id_header} header is malformed")
        time = required_header(delivery, time_header)
        check_time(delivery, time, time_header, config["max_age_seconds"], refuse_future=True)
        check_signatures(signatures, _digest(message_id, time, delivery, secrets), header, "base64")

    def sign(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> dict[str, str]:
        id_header, time_header, header = _header_names(delivery)
        message_id = delivery.headers.get(id_header) or f"msg_{uuid.uuid4().hex}"
        time = seconds_now(delivery)
        signature = encode(_digest(message_id, time, delivery, secrets), "base64")
        return {id_header: message_id, time_header: time, header: f"v1,{signature}"}

    def proof_headers(self, config: dict[str, Any]) -> tuple[str, ...]:
        # The id stays, for dedup. GitLab sends its plain token too when the hook has both.
        return ("webhook-signature", "svix-signature", "x-gitlab-token")

    def check_secret(self, secret: str) -> None:
        _key(secret)


def _header_names(delivery: Delivery) -> tuple[str, str, str]:
    prefix = "svix" if "svix-id" in delivery.headers else "webhook"
    return f"{prefix}-id", f"{prefix}-timestamp", f"{prefix}-signature"


def _key(secret: str) -> bytes:
    text = secret.removeprefix("whsec_")
    try:
        key = base64.b64decode(text + "=" * (-len(text) % 4), validate=True)
    except ValueError:
        key = b""
    if len(key) < _MIN_KEY_BYTES:
        raise Refused(f"it must be whsec_ and then at least {_MIN_KEY_BYTES} bytes in base64")
    return key


def _digest(message_id: str, time: str, delivery: Delivery, secrets: dict[str, str]) -> bytes:
    signed = f"{message_id}.{time}.".encode("latin-1") + delivery.body
    return hmac.digest(_key(secrets["secret"]), signed, "sha256")


@hookimpl
def foliot_auth_modes() -> list[AuthMode]:
    return [StandardWebhooks()]

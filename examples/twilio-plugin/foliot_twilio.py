"""Twilio signs the URL and the form's fields. A JSON body is tied to the URL by its hash."""

import base64
import hashlib
import hmac
from typing import Any
from urllib.parse import parse_qs, urlsplit

from marshmallow import Schema, fields, validate

from foliot.plugin import AuthMode, Delivery, Refused, Reply, hookimpl

HEADER = "X-Twilio-Signature"
FORM = "application/x-www-form-urlencoded"
# The form is read before the sender is known, so its cost needs a bound.
MAX_FIELDS = 1000


class Twilio(AuthMode):
    name = "twilio"
    media_types = (FORM, "application/json")
    # TwiML that asks for nothing. Twilio reports a JSON reply as an error.
    default_reply = Reply(b'<?xml version="1.0" encoding="UTF-8"?><Response />', 200, "text/xml")

    class Config(Schema):
        secret_from = fields.String(required=True, validate=validate.Length(min=1))

    def verify(self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]) -> None:
        # Bytes, because compare_digest raises TypeError on text that is not ASCII.
        offered = delivery.headers.get(HEADER, "").encode()
        if not offered:
            raise Refused(f"the {HEADER} header is missing")
        signed_fields = _signed_fields(delivery)
        for url in _spellings(delivery.url):
            if hmac.compare_digest(offered, _signature(url + signed_fields, secrets)):
                return
        raise Refused(
            f"the {HEADER} header does not match: check the auth token, and that "
            "FOLIOT_PUBLIC_URL is the address that Twilio calls"
        )

    def sign(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> dict[str, str]:
        return {HEADER: _signature(delivery.url + _signed_fields(delivery), secrets).decode()}

    def proof_headers(self, config: dict[str, Any]) -> tuple[str, ...]:
        return (HEADER,)

    def parse(self, delivery: Delivery) -> Any:
        if delivery.media_type != FORM:
            return super().parse(delivery)
        form = _form(delivery)
        return {name: values if len(values) > 1 else values[0] for name, values in form.items()}


def _form(delivery: Delivery) -> dict[str, list[str]]:
    return parse_qs(
        delivery.body.decode(), keep_blank_values=True, errors="strict", max_num_fields=MAX_FIELDS
    )


def _signed_fields(delivery: Delivery) -> str:
    """What follows the URL in the signed text."""
    if delivery.media_type != FORM or "bodySHA256" in delivery.query:
        if delivery.query.get("bodySHA256") != hashlib.sha256(delivery.body).hexdigest():
            raise Refused("the URL needs ?bodySHA256= with the body's SHA-256 in hex")
        return ""
    try:
        form = _form(delivery)
    except ValueError:
        raise Refused(f"the body is not a UTF-8 form of at most {MAX_FIELDS} fields") from None
    return "".join(name + value for name in sorted(form) for value in sorted(set(form[name])))


def _spellings(url: str) -> set[str]:
    """Twilio signs some requests with the port in the URL, and some without."""
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise Refused("the Host header is malformed") from None
    if port is None:
        netloc = f"{parts.netloc}:{443 if parts.scheme == 'https' else 80}"
    else:
        netloc = parts.netloc.rpartition(":")[0]
    return {url, parts._replace(netloc=netloc).geturl()}


def _signature(text: str, secrets: dict[str, str]) -> bytes:
    return base64.b64encode(hmac.digest(secrets["secret"].encode(), text.encode(), "sha1"))


@hookimpl
def foliot_auth_modes() -> list[AuthMode]:
    return [Twilio()]

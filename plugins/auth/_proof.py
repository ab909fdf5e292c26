"""What the built-in modes share. No reason given here quotes anything from the request."""

import base64
import binascii
import hashlib
import hmac
import json
import re
from collections.abc import Iterable
from typing import Any

from marshmallow import ValidationError, fields, validate

from foliot.plugin import Delivery, Refused

# GitHub, Gitea, Forgejo and Gogs sign one body under several of these names at once.
FORGE_SIGNATURES = (
    "x-hub-signature-256",
    "x-hub-signature",
    "x-gitea-signature",
    "x-forgejo-signature",
    "x-gogs-signature",
)


def secret_field() -> fields.String:
    return fields.String(required=True, validate=validate.Length(min=1))


def header_field(*, required: bool) -> fields.String:
    return fields.String(required=required, validate=_check_header_name)


def max_age_field(default: int | None) -> fields.Integer:
    return fields.Integer(
        strict=True, validate=validate.Range(min=1), load_default=default, allow_none=False
    )


def _check_header_name(name: str) -> None:
    if "_" in name:
        raise ValidationError("must not contain '_', because servers drop such headers; use '-'")
    if not re.fullmatch(r"[A-Za-z0-9!#$%&'*+.^`|~-]+", name):
        raise ValidationError("must be a header name, such as X-Signature")


def required_header(delivery: Delivery, name: str) -> str:
    value = delivery.headers.get(name)
    if not value:
        raise Refused(f"the {name} header is {'missing' if value is None else 'empty'}")
    return value


def after_prefix(delivery: Delivery, header: str, prefix: str) -> str:
    value = required_header(delivery, header)
    if not value.startswith(prefix):
        raise Refused(f"the {header} header is malformed: it does not start with {prefix}")
    return value.removeprefix(prefix)


def seconds_now(delivery: Delivery) -> str:
    return str(int(delivery.received_at.timestamp()))


def check_time(
    delivery: Delivery, text: str, header: str, max_age: int | None, *, refuse_future: bool = False
) -> None:
    if not re.fullmatch(r"[0-9]{1,12}", text):
        raise Refused(f"the {header} header is malformed: its time is not whole seconds since 1970")
    if max_age is None:
        return
    age = int(delivery.received_at.timestamp()) - int(text)
    if age > max_age:
        raise Refused(
            f"the time in {header} is too old: {age} s, which is {age - max_age} s over "
            f"max_age_seconds ({max_age})"
        )
    if refuse_future and -age > max_age:
        raise Refused(
            f"the time in {header} is {-age} s in the future, which is over "
            f"max_age_seconds ({max_age}); check this server's clock"
        )


def signed_time(delivery: Delivery, header: str, max_age: int | None) -> str:
    """For a sender that states no tolerance, so that only the workflow can set one."""
    text = required_header(delivery, header)
    if max_age is not None:
        check_time(delivery, text, header, max_age, refuse_future=True)
    elif not re.fullmatch(r"[0-9]{1,16}", text):
        raise Refused(f"the {header} header is malformed: it is not a number")
    return text


def encode(digest: bytes, encoding: str) -> str:
    return digest.hex() if encoding == "hex" else base64.b64encode(digest).decode()


def check_signatures(
    offered: Iterable[str], expected: bytes, header: str, encoding: str = "hex"
) -> None:
    """Pass if any signature on offer is the expected digest."""
    digests = [decode(text, encoding) for text in offered]
    if any(hmac.compare_digest(digest, expected) for digest in digests):
        return
    if all(len(digest) != len(expected) for digest in digests):
        raise Refused(
            f"the {header} header is malformed: its signature is not "
            f"{len(expected)} bytes in {encoding}"
        )
    raise mismatch(header)


def mismatch(header: str) -> Refused:
    return Refused(
        f"the signature in {header} does not match: the sender uses another key, "
        "or the request was changed on its way"
    )


def same_text(offered: str, expected: str) -> bool:
    """Digests are compared, so that the time taken does not give the length away."""
    one, other = (
        hashlib.sha256(text.encode(errors="surrogatepass")) for text in (offered, expected)
    )
    return hmac.compare_digest(one.digest(), other.digest())


def json_object(delivery: Delivery) -> dict[str, Any]:
    """Empty if the body is anything else."""
    try:
        body = json.loads(delivery.body)
    except (ValueError, RecursionError):
        return {}
    return body if isinstance(body, dict) else {}


def decode(text: str, encoding: str) -> bytes:
    try:
        if encoding == "hex":
            return binascii.unhexlify(text)
        digest = base64.b64decode(text)
    except ValueError:
        return b""
    # The decoder skips stray characters and bits, which would give one signature many spellings.
    return digest if encode(digest, encoding) == text else b""

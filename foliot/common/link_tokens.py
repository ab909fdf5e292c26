"""The secret part of a link. It has a form of its own, so that it can be masked wherever it is."""

import re
import secrets

_TOKEN = re.compile(r"lnk_[0-9a-f]{40}")
_TOKEN_IN_BYTES = re.compile(_TOKEN.pattern.encode())
_MASK = "lnk_" + "*" * 40


def new_token() -> str:
    return f"lnk_{secrets.token_hex(20)}"


def masked(text: str) -> str:
    return _TOKEN.sub(_MASK, text)


def masked_bytes(text: bytes) -> bytes:
    return _TOKEN_IN_BYTES.sub(_MASK.encode(), text) if b"lnk_" in text else text

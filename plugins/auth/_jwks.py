"""A sender's published keys. PyJWT is imported late, to keep the start quick."""

import json
from contextlib import suppress
from functools import lru_cache
from typing import Any

from foliot.plugin import Delivery, TryLater

_FRESH_SECONDS = 300
_UNKNOWN_KEY_SECONDS = 10
_STALE_SECONDS = 3600
_MAX_KEYS = 32


def keys_for(delivery: Delivery, url: str, key_id: object) -> list[Any]:
    """The public keys with this id, or all of them for a token that names none."""

    def look(max_age_seconds: float) -> list[Any]:
        published = _read(delivery.fetch(url, max_age_seconds=max_age_seconds))
        return [key.key for key in published if key_id in (None, key.key_id)]

    try:
        # An unknown id may be of a key that the sender has just begun to use.
        return look(_FRESH_SECONDS) or look(_UNKNOWN_KEY_SECONDS)
    except TryLater:
        if keys := look(_STALE_SECONDS):
            return keys
        raise


@lru_cache(maxsize=64)
def _read(document: bytes) -> list[Any]:
    import jwt

    try:
        entries = json.loads(document)["keys"][:_MAX_KEYS]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise TryLater("the document at jwks_url is not a set of keys") from None
    keys = []
    for entry in entries:
        # A key of a kind that is not known here must not spoil the others.
        with suppress(jwt.PyJWTError, ValueError, LookupError, TypeError, AttributeError):
            # A private key proves nothing once published, and a large one takes seconds to load.
            is_public = entry["kty"] != "oct" and "d" not in entry
            if is_public and entry.get("use", "sig") == "sig":
                keys.append(jwt.PyJWK(entry))
    return keys

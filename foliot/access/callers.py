"""Who is calling: from a bearer token to a `Caller`."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from foliot.access import instance
from foliot.errors import StartupError, Unauthenticated
from foliot.settings import Settings
from foliot.store import apps
from foliot.store.database import Store

API_KEY_PREFIX = "fol_"

CallerKind = Literal["operator_token", "readonly_token", "app_key"]


@dataclass(frozen=True)
class Caller:
    """Plain text throughout, so that a bulk job can store one and check it again later."""

    kind: CallerKind
    actor: str
    """As history and the credential history record it."""
    credential: str
    """The hash of the token or key."""
    app_id: str | None = None
    """Of an app key."""


def hash_credential(token: str) -> str:
    """Keys are long and random, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode()).hexdigest()


class Callers:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self.tokens: dict[str, Caller] = {}
        """By hash."""
        kinds: dict[CallerKind, Mapping[str, str]] = {
            "operator_token": instance.operator_tokens(settings),
            "readonly_token": settings.readonly_tokens,
        }
        for kind, tokens in kinds.items():
            for name, token in tokens.items():
                hashed = hash_credential(token)
                if hashed in self.tokens:
                    raise StartupError(f"FOLIOT_READONLY_TOKENS gives '{name}' an operator token")
                self.tokens[hashed] = Caller(kind, name, hashed)

    def identify(self, authorization: str | None) -> Caller:
        scheme, _, token = (authorization or "").partition(" ")
        token = token.strip()
        if scheme.lower() != "bearer" or not token:
            raise Unauthenticated("Send a credential as: Authorization: Bearer <token>.")
        hashed = hash_credential(token)
        if caller := self.tokens.get(hashed):
            return caller
        if token.startswith(API_KEY_PREFIX) and (
            app_id := self._store.read(lambda tx: apps.with_key_hash(tx, hashed))
        ):
            return Caller("app_key", f"app:{app_id}", hashed, app_id)
        raise Unauthenticated("The bearer token is not valid. It may have been rotated.")

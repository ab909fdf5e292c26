"""Who is calling: from a bearer token to a `Caller`."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from foliot.access import actors
from foliot.access.secrets import instance
from foliot.access.sign_in import ways
from foliot.errors import StartupError, Unauthenticated
from foliot.settings import Settings
from foliot.store.db.database import Store
from foliot.store.tenants import apps

API_KEY_PREFIX = "fol_"

CallerKind = Literal["operator_token", "readonly_token", "app_key", "person"]


@dataclass(frozen=True)
class Caller:
    """Plain text throughout, so that a bulk job can store one and check it again later."""

    kind: CallerKind
    actor: str
    """As history and the credential history record it."""
    credential: str
    """The hash of the token or key; for a person, the id of their session."""
    app_id: str | None = None
    """Of an app key."""
    person_id: str | None = None


def invalid_token() -> Unauthenticated:
    return Unauthenticated("The bearer token is not valid. It may have been rotated.")


def hash_credential(token: str) -> str:
    """Keys are long and random, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode()).hexdigest()


class Callers:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        turned_on = (way(store, settings) for way in ways.switched_on(settings))
        self.ways = {way.issuer: way for way in turned_on}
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
            return Caller("app_key", actors.of_app(app_id), hashed, app_id)
        for way in self.ways.values():
            if found := way.recognize(token):
                session, person_id = found
                actor = actors.of_person(session.who)
                return Caller("person", actor, session.id, person_id=person_id)
        raise invalid_token()

    def look_for_invitations(self, person: Caller) -> None:
        who = actors.identity_of(person.actor)
        self.ways[who.issuer].look_for_invitations(ways.Session(who, person.credential))

"""Who is calling: from a bearer token or a session cookie to a `Caller`."""

import hashlib
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from foliot.access import actors
from foliot.access.secrets import instance
from foliot.access.sign_in import ways
from foliot.common.clock import MINUTE
from foliot.errors import StartupError, Unauthenticated, Unavailable
from foliot.settings import Settings
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.tenants import apps, scoped_keys

log = logging.getLogger(__name__)

API_KEY_PREFIX = "fol_"
USE_NOTED_EVERY = MINUTE

CallerKind = Literal["operator_token", "readonly_token", "app_key", "scoped_key", "person"]


@dataclass(frozen=True)
class Caller:
    """Plain text throughout, so that a bulk job can store one and check it again later."""

    kind: CallerKind
    actor: str
    """As history and the credential history record it."""
    credential: str
    """The hash of the token or key; for a person, the id of their session."""
    app_id: str | None = None
    """Of an app key or a scoped key."""
    person_id: str | None = None
    scope: str | None = None


def invalid_token() -> Unauthenticated:
    return Unauthenticated(
        "The bearer token is not valid. It may have been rotated or deleted, or have expired."
    )


def hash_credential(token: str) -> str:
    """Keys are long and random, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode()).hexdigest()


def _person(session: ways.Session, person_id: str) -> Caller:
    return Caller("person", actors.of_person(session.who), session.id, person_id=person_id)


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
        if token.startswith(API_KEY_PREFIX) and (caller := self._with_key(hashed)):
            return caller
        for way in self.ways.values():
            if found := way.recognize_token(token):
                return _person(*found)
        raise invalid_token()

    def identify_by_cookie(self, cookie: str) -> Caller:
        for way in self.ways.values():
            if found := way.recognize_cookie(cookie):
                return _person(*found)
        raise Unauthenticated("The session has ended. Sign in again.")

    def look_for_invitations(self, person: Caller) -> None:
        who = actors.identity_of(person.actor)
        self.ways[who.issuer].look_for_invitations(ways.Session(who, person.credential))

    def _with_key(self, hashed: str) -> Caller | None:
        def find(tx: Transaction) -> tuple[Caller | None, str | None]:
            """The caller, and the id of a scoped key whose use is due to be noted."""
            if app_id := apps.with_key_hash(tx, hashed):
                return Caller("app_key", actors.of_app(app_id), hashed, app_id), None
            if not (key := scoped_keys.usable(tx, hashed)):
                return None, None
            actor = actors.of_scoped_key(key.app_id, key.id)
            is_due = tx.now >= (key.last_used_at or 0) + USE_NOTED_EVERY
            caller = Caller("scoped_key", actor, hashed, key.app_id, scope=key.scope)
            return caller, key.id if is_due else None

        caller, key_id = self._store.look_up(find)
        if key_id:
            try:
                self._store.write(lambda tx: scoped_keys.note_use(tx, key_id))
            except Unavailable as error:  # A full disk must not stop a key from reading.
                log.warning("cannot note the use of %s: %s", key_id, error)
        return caller

"""Signing in through Clerk: its session tokens, its accounts, its scripts and its webhook."""

import base64
import logging
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import jwt
from gevent.lock import Semaphore

from foliot.access import actors
from foliot.access.sign_in import accounts
from foliot.access.sign_in.accounts import Account
from foliot.access.sign_in.provider import NoAnswer, Provider
from foliot.access.sign_in.signing_keys import SigningKeys
from foliot.access.sign_in.ways import PageNeeds, Session, Way
from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.errors import RequestError, Unauthenticated
from foliot.settings import Settings
from foliot.store.db.database import Store
from foliot.store.tenants import people
from foliot.store.tenants.people import Identity

log = logging.getLogger(__name__)

ISSUER = actors.IMPLIED_ISSUER
"""Not its address: a Clerk instance can move to another domain, and keep its people."""

PATIENCE_SECONDS = 3
LEEWAY_SECONDS = 5
RETRY_SECONDS = 30
LOOK_AGAIN_SECONDS = 5
_SESSIONS_REMEMBERED = 10_000
_BOT_CHECKS = "https://challenges.cloudflare.com https://*.protect.clerk.com"


@dataclass
class _Lookup:
    """The last time that this process asked Clerk on behalf of one session."""

    at: float = -math.inf
    was_answered: bool = False
    turn: Semaphore = field(default_factory=Semaphore)
    """A page's first requests come together, and all must see the workspaces just joined."""


class Clerk(Way):
    """The browser gets a short-lived token from Clerk, and sends it as a bearer token."""

    issuer = ISSUER

    def __init__(self, store: Store, settings: Settings) -> None:
        self.provider = Provider(PATIENCE_SECONDS)
        self._store, self._settings = store, settings
        self._keys = SigningKeys(
            self.provider,
            lambda: self.provider.ask(f"{settings.clerk_issuer}", "/.well-known/jwks.json"),
            ["RS256"],
            "FOLIOT_CLERK_ISSUER",
        )
        self._lookup = lru_cache(_SESSIONS_REMEMBERED)(lambda session: _Lookup())

    @staticmethod
    def is_on(settings: Settings) -> bool:
        return settings.clerk_issuer is not None

    @staticmethod
    def check(settings: Settings) -> Iterator[str]:
        if settings.clerk_issuer is None:
            if settings.clerk_secret_key or settings.clerk_publishable_key:
                yield "FOLIOT_CLERK_ISSUER is not set, so no person can sign in through Clerk."
            return
        if settings.clerk_secret_key is None:
            yield "FOLIOT_CLERK_SECRET_KEY is not set, so no invitation can be accepted."
        if not settings.clerk_authorized_parties:
            yield (
                "FOLIOT_CLERK_AUTHORIZED_PARTIES is not set, so a session token is accepted "
                "whichever page of this Clerk instance it was made for."
            )

    @staticmethod
    def production_signs(settings: Settings) -> Iterator[str]:
        keys = (settings.clerk_secret_key, settings.clerk_publishable_key)
        if any(key and key.startswith(("sk_live_", "pk_live_")) for key in keys):
            yield "it has a live Clerk key"

    @staticmethod
    def page_needs(settings: Settings) -> PageNeeds:
        key = settings.clerk_publishable_key
        if not (key and (origin := _origin_of_scripts(key))):
            return PageNeeds()
        sources = {
            "script-src": f"'self' {origin} {_BOT_CHECKS}",
            "style-src": "'self' 'unsafe-inline'",
            "img-src": "'self' https://img.clerk.com",
            "connect-src": f"'self' {origin} https://*.protect.clerk.com:*",
            "frame-src": _BOT_CHECKS,
            "worker-src": "'self' blob:",
        }
        return PageNeeds({"clerk-key": key, "clerk-origin": origin}, sources)

    def recognize_token(self, token: str) -> tuple[Session, str] | None:
        if not (session := self._verify(token)):
            return None
        person_id = self._store.read(lambda tx: people.id_of(tx, session.who))
        person_id = person_id or self._store.write(lambda tx: accounts.admit(tx, session.who))
        lookup = self._lookup(session)
        if not lookup.was_answered:
            with lookup.turn:
                if self.provider.clock() >= lookup.at + RETRY_SECONDS:
                    self._match_invitations(session, lookup)
        return session, person_id

    def look_for_invitations(self, session: Session) -> None:
        """Throttled, but an invitation to an address already known need not wait."""
        lookup = self._lookup(session)
        with lookup.turn:
            if self.provider.clock() >= lookup.at + LOOK_AGAIN_SECONDS or (
                lookup.was_answered
                and self._store.read(lambda tx: accounts.seems_invited(tx, session.who))
            ):
                self._match_invitations(session, lookup)

    def _verify(self, token: str) -> Session | None:
        """None if Clerk did not sign it. One that it did sign is told why it is refused."""
        try:
            claims = self._keys.claims(
                token,
                # In a list, since PyJWT 2.10.0 would accept any part of a lone string.
                issuer=[self._settings.clerk_issuer],
                leeway=LEEWAY_SECONDS,
                options={"require": ["exp", "iss", "sub"], "verify_aud": False},
            )
        except jwt.ExpiredSignatureError:
            raise Unauthenticated("The session token has expired. Get a new one.") from None
        except jwt.ImmatureSignatureError:
            raise Unauthenticated(
                "The session token is not valid yet. Check this server's clock."
            ) from None
        except jwt.InvalidIssuerError:
            raise Unauthenticated("The token's issuer is not FOLIOT_CLERK_ISSUER.") from None
        except jwt.PyJWTError:
            return None
        if not claims:
            return None
        # A token made from a JWT template has no session, and may last for years.
        if not _is_id(claims.get("sid")) or not _is_id(claims["sub"]):
            raise Unauthenticated("The token is not a session token. Use no JWT template.")
        if claims.get("sts", "active") != "active":
            raise Unauthenticated("The session is not active. Finish signing in.")
        parties = self._settings.clerk_authorized_parties
        if parties and claims.get("azp") not in parties:
            raise Unauthenticated(
                "The session token was made for a page whose origin is not in "
                "FOLIOT_CLERK_AUTHORIZED_PARTIES."
            )
        return Session(Identity(ISSUER, claims["sub"]), claims["sid"])

    def _match_invitations(self, session: Session, lookup: _Lookup) -> None:
        try:
            account = self._fetch_account(session.who)
        except NoAnswer as error:
            # Members need nothing from this answer, so only invitations wait.
            hint = "; check FOLIOT_CLERK_SECRET_KEY" if error.status == 401 else ""
            log.warning(
                "cannot match the invitations of %s: %s%s", session.who.subject, error, hint
            )
            lookup.was_answered = False
        else:
            self._store.write(lambda tx: accounts.accept_invitations(tx, account))
            lookup.was_answered = True
        lookup.at = self.provider.clock()

    def _fetch_account(self, who: Identity) -> Account:
        if self._settings.clerk_secret_key is None:
            raise NoAnswer("FOLIOT_CLERK_SECRET_KEY is not set")
        headers = {"Authorization": f"Bearer {self._settings.clerk_secret_key}"}
        user = self.provider.ask(self._settings.clerk_api_url, f"/users/{who.subject}", headers)
        account = _read_account(user)
        if account is None or account.who != who:
            raise NoAnswer("the answer is not that user's account")
        return account


def _is_id(value: Json) -> bool:
    return isinstance(value, str) and re.fullmatch(r"[A-Za-z0-9_-]{1,128}", value) is not None


def _read_account(user: Json) -> Account | None:
    """From Clerk's User object; None if it is not one."""
    try:
        primary, addresses = user.get("primary_email_address_id"), user.get("email_addresses")
        verified = tuple(
            address["email_address"].strip()
            for address in sorted(addresses or (), key=lambda a: a.get("id") != primary)
            if (address.get("verification") or {}).get("status") == "verified"
        )
        name = " ".join(filter(None, (user.get("first_name"), user.get("last_name")))).strip()
        updated_at = int(user.get("updated_at") or 0)
    except (AttributeError, KeyError, TypeError, ValueError):
        return None
    if not _is_id(user.get("id")) or not 0 <= updated_at < 2**63:
        return None
    who = Identity(ISSUER, user["id"])
    return Account(who, name or None, verified, updated_at, bool(addresses or not primary))


def _origin_of_scripts(publishable_key: str) -> str | None:
    """The key ends in its Frontend API's host and a `$`, in base64."""
    try:
        decoded = base64.b64decode(publishable_key.split("_", 2)[-1] + "==").decode()
    except ValueError:
        decoded = ""
    if not re.fullmatch(r"[A-Za-z0-9.-]+\$", decoded):
        log.warning(
            "FOLIOT_CLERK_PUBLISHABLE_KEY does not name a Clerk host, so the console does not "
            "offer Clerk's sign-in. Copy the whole key from Clerk's dashboard."
        )
        return None
    return f"https://{decoded[:-1]}"


# The webhook. None of its events gives anyone access, or a role.


class Unverified(RequestError):
    """The same whatever was wrong, so that it teaches a forger nothing."""

    def __init__(self) -> None:
        super().__init__("The delivery could not be verified.", code="invalid_signature")


class UnreadableDeletion(RequestError):
    status = 500
    code = "unreadable_event"


def verify_event(secret: bytes, body: bytes, headers: Mapping[str, str]) -> None:
    # svix costs a process half a second and 37 MB, so only one that gets an event pays.
    from svix.webhooks import Webhook, WebhookVerificationError

    try:
        Webhook(secret).verify(body, dict(headers))
    except WebhookVerificationError as error:
        log.warning("Clerk webhook: refused a delivery: %s", error)
        raise Unverified from None


def apply_event(store: Store, verified_body: bytes) -> None:
    event = _parse_event(verified_body)
    kind, data = event.get("type"), event.get("data")
    if kind == "user.updated":
        if account := _storable_account(data):
            store.write(lambda tx: accounts.refresh(tx, account))
        else:
            log.warning("Clerk webhook: ignored a user.updated event that cannot be read")
    elif kind == "user.deleted" or (kind is None and b"user.deleted" in verified_body):
        subject = data.get("id", "") if kind and isinstance(data, dict) else ""
        if not _is_id(subject):
            log.error("Clerk webhook: a user.deleted event cannot be read, so nobody was removed")
            raise UnreadableDeletion("The event does not say which account was deleted.")
        store.write(lambda tx: accounts.delete(tx, Identity(ISSUER, subject)))


def _storable_account(user: Json) -> Account | None:
    """A value that no database can hold spoils the event only in a field that would be stored."""
    try:
        if account := _read_account(user):
            jsontext.dump_checked([account.name, account.verified_addresses[:1]])
    except (jsontext.InvalidJson, OverflowError):  # The second is an infinite `updated_at`.
        return None
    return account


def _parse_event(body: bytes) -> dict[str, Json]:
    try:
        event = jsontext.parse_event(body)
    except jsontext.InvalidJson as error:
        log.warning("Clerk webhook: an event is not JSON: %s", error)
        return {}
    return event if isinstance(event, dict) else {}

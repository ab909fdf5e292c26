"""Checking a Clerk session token, against keys that are kept through an outage."""

import logging
import math
from typing import Any

import jwt
from gevent.lock import Semaphore

from foliot.access.actors import Session
from foliot.access.sign_in.clerk_api import ClerkApi, NoAnswer, is_clerk_id
from foliot.common.jsontext import Json
from foliot.errors import Unauthenticated, Unavailable
from foliot.settings import Settings

log = logging.getLogger(__name__)

KEYS_FRESH_SECONDS = 300
REFETCH_SECONDS = 2
RETRY_SECONDS = 30
LEEWAY_SECONDS = 5


class _Keys:
    """PyJWKClient would miss a new key under an old `kid`, and forget its keys in an outage."""

    def __init__(self, api: ClerkApi) -> None:
        self._api = api
        self._keys: list[jwt.PyJWK] = []
        self._fetching = Semaphore()
        self._stale_at = self._may_refetch_at = -math.inf

    def current(self) -> list[jwt.PyJWK]:
        if not self._keys:
            self.refetched()
            if not self._keys:
                raise Unavailable("Clerk's keys cannot be fetched, so no person can be signed in.")
        elif self._api.clock() >= self._stale_at and not self._fetching.locked():
            with self._fetching:
                self._fetch()
        return self._keys

    def refetched(self) -> list[jwt.PyJWK]:
        """Throttled, since anyone can send a token that no key fits."""
        with self._fetching:
            if self._api.clock() >= self._may_refetch_at:
                had_keys = bool(self._keys)
                self._fetch()
                if had_keys or not self._keys:
                    self._may_refetch_at = self._api.clock() + REFETCH_SECONDS
        return self._keys

    def _fetch(self) -> None:
        try:
            self._keys = _signing_keys(self._api.key_set())
            self._stale_at = self._api.clock() + KEYS_FRESH_SECONDS
        except NoAnswer as error:
            log.warning("cannot fetch Clerk's keys: %s", error)
            self._stale_at = self._api.clock() + RETRY_SECONDS


def _signing_keys(key_set: Json) -> list[jwt.PyJWK]:
    try:
        keys = [key for key in jwt.PyJWKSet.from_dict(key_set) if key.algorithm_name == "RS256"]
    except (jwt.PyJWTError, AttributeError, TypeError, ValueError):
        keys = []
    if not keys:
        raise NoAnswer("the answer holds no RS256 key; check FOLIOT_CLERK_ISSUER")
    return keys


class SessionTokens:
    def __init__(self, api: ClerkApi, settings: Settings) -> None:
        self._keys = _Keys(api)
        self._issuer = settings.clerk_issuer
        self._parties = settings.clerk_authorized_parties

    def verify(self, token: str) -> Session | None:
        """None if Clerk did not sign it. One that it did sign is told why it is refused."""
        try:
            header = jwt.get_unverified_header(token)
            if header.get("alg") != "RS256":
                return None
            claims = self._claims(token, header, self._keys.current())
            claims = claims or self._claims(token, header, self._keys.refetched())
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
        return self._session(claims) if claims else None

    def _claims(self, token: str, header: Json, keys: list[jwt.PyJWK]) -> dict[str, Any] | None:
        for key in keys:
            if key.key_id == header.get("kid"):
                try:
                    return jwt.decode(
                        token,
                        key,
                        algorithms=["RS256"],
                        issuer=self._issuer,
                        leeway=LEEWAY_SECONDS,
                        options={"require": ["exp", "iss", "sub"], "verify_aud": False},
                    )
                except jwt.InvalidSignatureError:
                    continue
        return None

    def _session(self, claims: dict[str, Any]) -> Session:
        # A token made from a JWT template has no session, and may last for years.
        if not is_clerk_id(claims.get("sid")) or not is_clerk_id(claims["sub"]):
            raise Unauthenticated("The token is not a session token. Use no JWT template.")
        if claims.get("sts", "active") != "active":
            raise Unauthenticated("The session is not active. Finish signing in.")
        if self._parties and claims.get("azp") not in self._parties:
            raise Unauthenticated(
                "The session token was made for a page whose origin is not in "
                "FOLIOT_CLERK_AUTHORIZED_PARTIES."
            )
        return Session(claims["sub"], claims["sid"])

"""Checking a provider's signed tokens, against keys that are kept through an outage."""

import logging
import math
from collections.abc import Callable, Collection
from typing import Any

import jwt
from gevent.lock import Semaphore

from foliot.access.sign_in.provider import NoAnswer, Provider
from foliot.common.jsontext import Json
from foliot.errors import Unavailable

log = logging.getLogger(__name__)

FRESH_SECONDS = 300
REFETCH_SECONDS = 2
RETRY_SECONDS = 30


class SigningKeys:
    """PyJWKClient would miss a new key under an old `kid`, and forget its keys in an outage."""

    def __init__(
        self,
        provider: Provider,
        fetch: Callable[[], Json],
        algorithms: Collection[str],
        setting: str,
    ) -> None:
        """`setting` names the provider, for messages."""
        self._provider, self._fetch_set = provider, fetch
        self._algorithms, self._setting = algorithms, setting
        self._keys: list[jwt.PyJWK] = []
        self._fetching = Semaphore()
        self._stale_at = self._may_refetch_at = -math.inf

    def claims(self, token: str, **checks: Any) -> dict[str, Any] | None:
        """None if no key signed it. `checks` are PyJWT's, and so is the error if one fails."""
        header = jwt.get_unverified_header(token)
        if header.get("alg") not in tuple(self._algorithms):
            return None
        claims = _claims(token, header, self._current(), checks)
        return claims or _claims(token, header, self._refetched(), checks)

    def _current(self) -> list[jwt.PyJWK]:
        if not self._keys:
            self._refetched()
            if not self._keys:
                raise Unavailable(
                    "The provider's keys cannot be fetched, so no person can be signed in."
                )
        elif self._provider.clock() >= self._stale_at and not self._fetching.locked():
            with self._fetching:
                self._fetch()
        return self._keys

    def _refetched(self) -> list[jwt.PyJWK]:
        """Throttled, since anyone can send a token that no key fits."""
        with self._fetching:
            if self._provider.clock() >= self._may_refetch_at:
                had_keys = bool(self._keys)
                self._fetch()
                if had_keys or not self._keys:
                    self._may_refetch_at = self._provider.clock() + REFETCH_SECONDS
        return self._keys

    def _fetch(self) -> None:
        try:
            self._keys = self._usable(self._fetch_set())
            self._stale_at = self._provider.clock() + FRESH_SECONDS
        except NoAnswer as error:
            log.warning("cannot fetch the keys of %s: %s", self._setting, error)
            self._stale_at = self._provider.clock() + RETRY_SECONDS

    def _usable(self, key_set: Json) -> list[jwt.PyJWK]:
        try:
            keys = [
                k for k in jwt.PyJWKSet.from_dict(key_set) if k.algorithm_name in self._algorithms
            ]
        except (jwt.PyJWTError, AttributeError, TypeError, ValueError):
            keys = []
        if not keys:
            raise NoAnswer(f"the answer holds no key for {', '.join(self._algorithms)}")
        return keys


def _claims(
    token: str, header: Json, keys: list[jwt.PyJWK], checks: dict[str, Any]
) -> dict[str, Any] | None:
    for key in keys:
        # A provider that has one key need not name it.
        if header.get("kid") in (key.key_id, None) and key.algorithm_name == header["alg"]:
            try:
                return jwt.decode(token, key, algorithms=[key.algorithm_name], **checks)
            except jwt.InvalidSignatureError:
                continue
    return None

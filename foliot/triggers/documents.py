"""Documents that auth modes ask for, such as a sender's public keys.

Anyone can cause a fetch by sending a request, so each URL is fetched by one greenlet at a time, and
its failure is remembered as its content is.
"""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from gevent.lock import Semaphore

from foliot.egress.client import HandlerClient, PushError
from foliot.egress.guard import Guard
from foliot.plugin import Refused, TryLater
from foliot.workflows.model.trigger import Trigger

KEYS_OPTION = "jwks_url"
MAX_BYTES = 128 * 1024
TIMEOUT_SECONDS = 2.5
"""Many senders give up after three."""
RETRY_SECONDS = 5
_MAX_CACHED = 256

log = logging.getLogger(__name__)


def keys_warning(guard: Guard, trigger: Trigger | None, *, trusted: bool) -> str | None:
    """Say so if the trigger's keys will not be fetched, as far as can be told without DNS."""
    url = trigger.auth_options.get(KEYS_OPTION) if trigger else None
    if not isinstance(url, str):
        return None
    result = "Until that is changed, deliveries get 503."
    try:
        guard.check_url(url, trusted=trusted)
    except Refused as refusal:
        return f"trigger/auth/{KEYS_OPTION} {refusal}. {result}"
    if guard.foresee(url):  # Its own words are about pushes, and are for an operator only.
        return (
            f"trigger/auth/{KEYS_OPTION} is an address that this server may not connect to "
            f"(see FOLIOT_HANDLER_ALLOW_CIDRS). {result}"
        )
    return None


@dataclass
class _Cached:
    body: bytes | None = None
    fetched_at: float = 0
    failure: str | None = None
    failed_at: float = 0
    fetching: Semaphore = field(default_factory=Semaphore)


class Documents:
    def __init__(
        self, guard: Guard, client: HandlerClient, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._guard = guard
        self._client = client
        self._clock = clock
        self._cache: dict[str, _Cached] = {}
        """The least lately used comes first."""

    def fetch(self, url: str, *, max_age_seconds: float = 300, trusted: bool) -> bytes:
        """The URL is judged as a handler's is. `trusted` says that an operator wrote it."""
        try:
            self._guard.check_url(url, trusted=trusted)
        except Refused as refusal:
            raise TryLater(f"the URL that the auth mode fetches {refusal}") from None
        cached = self._cache[url] = self._cache.pop(url) if url in self._cache else _Cached()
        if len(self._cache) > _MAX_CACHED:
            del self._cache[next(iter(self._cache))]
        if self._is_stale(cached, max_age_seconds):
            with cached.fetching:
                if self._is_stale(cached, max_age_seconds):
                    self._refresh(url, cached)
        assert cached.body is not None
        return cached.body

    def close(self) -> None:
        self._client.close()

    def _is_stale(self, cached: _Cached, max_age_seconds: float) -> bool:
        return cached.body is None or self._clock() - cached.fetched_at > max_age_seconds

    def _refresh(self, url: str, cached: _Cached) -> None:
        if cached.failure is None or self._clock() - cached.failed_at >= RETRY_SECONDS:
            got = self._get(url)
            if isinstance(got, bytes):
                cached.body, cached.fetched_at, cached.failure = got, self._clock(), None
                return
            cached.failure, cached.failed_at = got, self._clock()
        raise TryLater(f"a document that the auth mode needs cannot be fetched: {cached.failure}")

    def _get(self, url: str) -> bytes | str:
        """The body, or the reason for none."""
        try:
            answer = self._client.get(url, timeout=TIMEOUT_SECONDS, max_bytes=MAX_BYTES)
        except PushError as error:
            log.warning("webhook: an auth mode's document cannot be fetched: %s", error.detail)
            return str(error).replace("handler", "its server")
        if answer.status != 200:
            return f"its server answered {answer.status}"
        return f"it is over {MAX_BYTES // 1024} KiB" if answer.truncated else answer.body

"""Asking a provider of sign-in for JSON."""

import re
import time
from collections.abc import Mapping

import gevent

from foliot.common import jsontext
from foliot.common.jsontext import Json

_DEFAULT_PAUSE_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 300


class NoAnswer(Exception):
    """The provider is out of reach, refused, or answered with something else than was asked for."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Provider:
    """Addresses never come from a token or a request. No transaction may be open."""

    def __init__(self, patience_seconds: float) -> None:
        self.clock = time.monotonic
        self.patience_seconds = patience_seconds
        self._paused_until: dict[str, float] = {}

    def ask(self, base: str, path: str = "", headers: Mapping[str, str] | None = None) -> Json:
        """A rate limit holds back every request with the same `base`."""
        import requests  # Only a server that people sign in to needs it.

        if self.clock() < self._paused_until.get(base, 0):
            raise NoAnswer(f"the rate limit of {base} was reached")
        patience = self.patience_seconds
        late = NoAnswer(f"{base} took over {patience} s")
        try:
            with gevent.Timeout(patience, late), requests.Session() as session:
                session.trust_env = False  # A .netrc would replace the credentials.
                response = session.get(
                    base + path, headers=headers, timeout=patience, allow_redirects=False
                )
            if response.status_code == 200:
                return jsontext.parse(response.content)
        except (requests.RequestException, ValueError) as error:
            raise NoAnswer(f"{base}: {error}") from None
        if response.status_code == 429:
            asked = response.headers.get("Retry-After", "")
            pause = int(asked) if re.fullmatch("[0-9]{1,9}", asked) else _DEFAULT_PAUSE_SECONDS
            self._paused_until[base] = self.clock() + min(pause, _LONGEST_PAUSE_SECONDS)
        raise NoAnswer(f"{base} answered {response.status_code}", response.status_code)

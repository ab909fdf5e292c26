"""One try at signing in by a trip to the provider and back, and how it can fail."""

import secrets
from typing import Literal, NamedTuple

from foliot.common.clock import MINUTE
from foliot.errors import RequestError

ATTEMPT_LASTS = 10 * MINUTE
SESSION_LASTS = 12 * 60 * MINUTE
"""The provider is not asked again meanwhile, so this is how long its word is taken."""

Cause = Literal["stale", "denied", "unreachable", "refused", "unverified"]


class Attempt(NamedTuple):
    """The browser keeps it, sealed, so that a stranger's visit writes nothing to the database."""

    state: str
    """Ties the provider's answer to this browser."""
    nonce: str
    """Ties the ID token to this attempt."""
    verifier: str
    """Makes the code worthless to whoever else sees it (PKCE)."""
    callback_url: str
    return_url: str
    began_at: int

    @classmethod
    def new(cls, callback_url: str, return_url: str, now: int) -> "Attempt":
        state, nonce, verifier = (secrets.token_urlsafe(32) for _ in range(3))
        return cls(state, nonce, verifier, callback_url, return_url, now)


class SignInFailed(RequestError):
    """The message is for the log, and holds no secret. The browser learns only the `cause`."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause

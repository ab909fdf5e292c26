"""The two things that Foliot asks Clerk for: its public keys, and a person's account."""

import re
import time
from dataclasses import dataclass

import gevent

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.settings import Settings

PATIENCE_SECONDS = 3
_DEFAULT_PAUSE_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 300


class NoAnswer(Exception):
    """Clerk is out of reach, refused, or answered with something else than was asked for."""


def is_clerk_id(value: Json) -> bool:
    return isinstance(value, str) and re.fullmatch(r"[A-Za-z0-9_-]{1,128}", value) is not None


@dataclass(frozen=True)
class Account:
    clerk_id: str
    name: str | None
    verified_addresses: tuple[str, ...]
    """The primary one first."""
    lists_addresses: bool
    """False if Clerk named a primary address, but left the addresses out."""
    updated_at: int

    @classmethod
    def read(cls, user: Json) -> "Account | None":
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
        if not is_clerk_id(user.get("id")) or not 0 <= updated_at < 2**63:
            return None
        return cls(user["id"], name or None, verified, bool(addresses or not primary), updated_at)


class ClerkApi:
    """Addresses come from the settings alone, never from a token. No transaction may be open."""

    def __init__(self, settings: Settings) -> None:
        self.clock = time.monotonic
        self._settings = settings
        self._paused_until: dict[str, float] = {}

    def key_set(self) -> Json:
        return self._get(f"{self._settings.clerk_issuer}", "/.well-known/jwks.json", {})

    def account(self, clerk_id: str) -> Account:
        if self._settings.clerk_secret_key is None:
            raise NoAnswer("FOLIOT_CLERK_SECRET_KEY is not set")
        headers = {"Authorization": f"Bearer {self._settings.clerk_secret_key}"}
        user = self._get(self._settings.clerk_api_url, f"/users/{clerk_id}", headers)
        account = Account.read(user)
        if account is None or account.clerk_id != clerk_id:
            raise NoAnswer("the answer is not that user's account")
        return account

    def _get(self, base: str, path: str, headers: dict[str, str]) -> Json:
        import requests  # Only a server that uses Clerk needs it.

        if self.clock() < self._paused_until.get(base, 0):
            raise NoAnswer("Clerk's rate limit was reached")
        late = NoAnswer(f"{base} took over {PATIENCE_SECONDS} s")
        try:
            with gevent.Timeout(PATIENCE_SECONDS, late), requests.Session() as session:
                session.trust_env = False  # A .netrc would replace the secret key.
                response = session.get(
                    base + path, headers=headers, timeout=PATIENCE_SECONDS, allow_redirects=False
                )
            if response.status_code == 200:
                return jsontext.parse(response.content)
        except (requests.RequestException, ValueError) as error:
            raise NoAnswer(f"{base}: {error}") from None
        if response.status_code == 429:
            asked = response.headers.get("Retry-After", "")
            pause = int(asked) if re.fullmatch("[0-9]{1,9}", asked) else _DEFAULT_PAUSE_SECONDS
            self._paused_until[base] = self.clock() + min(pause, _LONGEST_PAUSE_SECONDS)
        hint = "; check FOLIOT_CLERK_SECRET_KEY" if response.status_code == 401 else ""
        raise NoAnswer(f"{base} answered {response.status_code}{hint}")

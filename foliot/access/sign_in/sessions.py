"""From a session token to a person, asking Clerk about their account as seldom as will do."""

import logging
import math
from dataclasses import dataclass, field
from functools import lru_cache

from gevent.lock import Semaphore

from foliot.access.actors import Session
from foliot.access.sign_in import accounts
from foliot.access.sign_in.clerk_api import ClerkApi, NoAnswer
from foliot.access.sign_in.session_tokens import SessionTokens
from foliot.settings import Settings
from foliot.store.db.database import Store
from foliot.store.tenants import people

log = logging.getLogger(__name__)

RETRY_SECONDS = 30
LOOK_AGAIN_SECONDS = 5
_SESSIONS_REMEMBERED = 10_000


@dataclass
class _Lookup:
    """The last time that this process asked Clerk on behalf of one session."""

    at: float = -math.inf
    was_answered: bool = False
    turn: Semaphore = field(default_factory=Semaphore)
    """A page's first requests come together, and all must see the workspaces just joined."""


class SignIn:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.api = ClerkApi(settings)
        self.tokens = SessionTokens(self.api, settings)
        self._store = store
        self._lookup = lru_cache(_SESSIONS_REMEMBERED)(lambda session: _Lookup())

    def person_id(self, session: Session) -> str:
        person_id = self._store.read(lambda tx: people.id_of(tx, session.clerk_id))
        person_id = person_id or self._store.write(lambda tx: accounts.admit(tx, session.clerk_id))
        lookup = self._lookup(session)
        if not lookup.was_answered:
            with lookup.turn:
                if self.api.clock() >= lookup.at + RETRY_SECONDS:
                    self._ask_clerk(session, lookup)
        return person_id

    def look_for_invitations(self, session: Session) -> None:
        """Throttled, but an invitation to an address already known need not wait."""
        lookup = self._lookup(session)
        with lookup.turn:
            if self.api.clock() >= lookup.at + LOOK_AGAIN_SECONDS or (
                lookup.was_answered
                and self._store.read(lambda tx: accounts.seems_invited(tx, session.clerk_id))
            ):
                self._ask_clerk(session, lookup)

    def _ask_clerk(self, session: Session, lookup: _Lookup) -> None:
        try:
            account = self.api.account(session.clerk_id)
        except NoAnswer as error:
            # Members need nothing from this answer, so only invitations wait.
            log.warning("cannot match the invitations of %s: %s", session.clerk_id, error)
            lookup.was_answered = False
        else:
            self._store.write(lambda tx: accounts.accept_invitations(tx, account))
            lookup.was_answered = True
        lookup.at = self.api.clock()

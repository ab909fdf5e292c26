"""What a way of signing in must do, and the table of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import NamedTuple

from foliot.settings import Settings
from foliot.store.db.database import Store
from foliot.store.tenants.people import Identity

# The module, whose name also begins the names of its settings -> the class in it.
_WAYS = {"clerk": "Clerk", "oidc": "Oidc"}


class Session(NamedTuple):
    who: Identity
    id: str
    """No secret: a bulk job stores it."""


class PageNeeds(NamedTuple):
    """What the console's page needs in order to offer a way of signing in."""

    data: Mapping[str, str] = {}
    """For its scripts, as `data-` attributes."""
    sources: Mapping[str, str] = {}
    """Directives of its content security policy, if it must load the provider's scripts."""


class Way(ABC):
    """Proves who a person is, and nothing else. Their roles are kept in Foliot."""

    issuer: str
    """Of everyone who signs in this way."""

    @abstractmethod
    def __init__(self, store: Store, settings: Settings) -> None:
        """Asks the provider nothing, so that a server starts while it is down."""

    def recognize_token(self, token: str) -> tuple[Session, str] | None:
        """The session and its person's id, or None if the bearer token is not of this way."""
        return None

    def recognize_cookie(self, cookie: str) -> tuple[Session, str] | None:
        """The same, for the session cookie."""
        return None

    @abstractmethod
    def look_for_invitations(self, session: Session) -> None:
        """Have the person join the workspaces that invited one of their verified addresses."""

    @staticmethod
    @abstractmethod
    def is_on(settings: Settings) -> bool: ...

    @staticmethod
    @abstractmethod
    def check(settings: Settings) -> Iterable[str]:
        """Warnings about its settings. Raises `StartupError` for those that cannot be used."""

    @staticmethod
    @abstractmethod
    def page_needs(settings: Settings) -> PageNeeds: ...

    @staticmethod
    def facts(settings: Settings, prefix: str) -> Iterable[str]:
        """What `foliot doctor` should tell whoever sets it up."""
        return ()

    @staticmethod
    def production_signs(settings: Settings) -> Iterable[str]:
        return ()


def mentioned(settings: Settings) -> list[type[Way]]:
    """The ways that have any setting. A server is spared the libraries of the others."""
    defaults = vars(Settings())
    given = [name for name, value in vars(settings).items() if value != defaults[name]]
    return [
        getattr(import_module(f"{__package__}.{module}"), way)
        for module, way in _WAYS.items()
        if any(name.startswith(f"{module}_") for name in given)
    ]


def switched_on(settings: Settings) -> list[type[Way]]:
    return [way for way in mentioned(settings) if way.is_on(settings)]


def check(settings: Settings) -> list[str]:
    return [warning for way in mentioned(settings) for warning in way.check(settings)]


def production_signs(settings: Settings) -> list[str]:
    return [sign for way in mentioned(settings) for sign in way.production_signs(settings)]

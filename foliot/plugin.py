"""All that a plugin author imports."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from ipaddress import IPv4Address, IPv6Address
from typing import Any, ClassVar

import pluggy
from marshmallow import Schema

from foliot.common import jsontext

__all__ = [
    "AuthMode",
    "Delivery",
    "Destination",
    "EgressPolicy",
    "Headers",
    "Refused",
    "Reply",
    "hookimpl",
]

hookimpl = pluggy.HookimplMarker("foliot")


class Refused(Exception):
    """Raised to refuse a delivery, URL or address. The reason is logged: put no secret in it."""


class Headers(Mapping[str, str]):
    """Request headers. Names match in any case, and are listed in lower case.

    A value has one character for each byte that was sent (Latin-1), as in WSGI.
    """

    def __init__(self, items: Mapping[str, str] | Iterable[tuple[str, str]] = ()) -> None:
        self._values = {name.lower(): value for name, value in dict(items).items()}

    def __getitem__(self, name: str) -> str:
        return self._values[name.lower()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """One request at a trigger's address."""

    method: str
    url: str = field(repr=False)
    """The address as the sender saw it, query string included."""
    query: Mapping[str, str] = field(repr=False)
    headers: Headers = field(repr=False)
    body: bytes = field(repr=False)
    received_at: datetime
    """In UTC. Compare timestamps with this rather than with the clock."""

    @property
    def media_type(self) -> str:
        """`Content-Type` in lower case, without parameters."""
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()


@dataclass(frozen=True)
class Reply:
    """An answer to the sender."""

    body: bytes
    status: int = 200
    content_type: str = "text/plain; charset=utf-8"

    @classmethod
    def json(cls, value: Any, status: int = 200) -> "Reply":
        return cls(jsontext.dump(value).encode(), status, "application/json")


class AuthMode(ABC):
    """One way for a delivery to prove that it is genuine. Only `name` and `verify` are needed."""

    name: ClassVar[str]

    class Config(Schema):
        """The mode's options in a workflow file. An option `X_from` gives `secrets[X]`."""

    media_types: ClassVar[Collection[str]] = ("application/json",)
    methods: ClassVar[Collection[str]] = ("POST",)

    @abstractmethod
    def verify(self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]) -> None:
        """Return if the delivery is genuine, and raise `Refused` if it is not."""

    def sign(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> Mapping[str, str]:
        """Play the sender: return the headers that make this delivery pass `verify`."""
        raise NotImplementedError

    def proof_headers(self, config: dict[str, Any]) -> Collection[str]:
        """The headers to drop after verification, so that they are never stored or mapped."""
        return ()

    def check_secret(self, secret: str) -> None:  # noqa: B027
        """Raise `Refused` if this text cannot be one of the mode's secrets."""

    def parse(self, delivery: Delivery) -> Any:
        """The body as JSON values. Raise `ValueError` if it cannot be read."""
        return jsontext.parse_event(delivery.body)

    def handshake(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> Reply | None:
        """Answer a verified request that is no event and starts no run; None for an event."""
        return None


@dataclass(frozen=True, kw_only=True)
class Destination:
    """Where a handler URL leads, as Foliot has read and judged it."""

    scheme: str
    host: str
    """Lower case, without brackets or a trailing dot."""
    port: int
    address: IPv4Address | IPv6Address | None
    """None only at registration, when the host is a name."""
    public: bool
    """The address is on the public internet; with no address, the name is not a local one."""
    allowed_range: bool
    """The address is within `FOLIOT_HANDLER_ALLOW_CIDRS`."""


class EgressPolicy(ABC):
    """Decides where handlers may live. Both checks refuse by raising `Refused`."""

    name: ClassVar[str]
    development_only: ClassVar[bool] = False

    @abstractmethod
    def check_url(self, destination: Destination) -> None:
        """Judge a handler URL when anyone but an operator token registers it."""

    @abstractmethod
    def check_address(self, destination: Destination) -> None:
        """Judge an address just before a connection to it is opened."""

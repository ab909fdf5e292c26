"""All that a plugin author imports."""

from abc import ABC, abstractmethod
from collections.abc import Collection, ItemsView, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from ipaddress import IPv4Address, IPv6Address
from typing import Any, ClassVar, Protocol, TypeVar, overload

import pluggy
from marshmallow import Schema

from foliot.common import jsontext

__all__ = [
    "AuthMode",
    "Claims",
    "Delivery",
    "Destination",
    "EgressPolicy",
    "Headers",
    "KeyPair",
    "Refused",
    "Reply",
    "TryLater",
    "hookimpl",
]

_T = TypeVar("_T")

hookimpl = pluggy.HookimplMarker("foliot")


class Refused(Exception):
    """Raised to refuse a delivery, URL or address. The reason is logged: put no secret in it."""


class TryLater(Refused):
    """The delivery cannot be judged just now. The sender gets 503, and so sends it again."""


class Claims(dict[str, Any]):
    """JSON values that the proof vouches for. `verify` returns them, for `claims.` paths."""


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

    # Mapping's own versions of these three go through `__getitem__`, at several times the cost.

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name.lower() in self._values

    @overload
    def get(self, name: str, /) -> str | None: ...
    @overload
    def get(self, name: str, /, default: _T) -> str | _T: ...
    def get(self, key: str, default: Any = None) -> Any:
        return self._values.get(key.lower(), default)

    def items(self) -> ItemsView[str, str]:
        return self._values.items()


class Fetch(Protocol):
    def __call__(self, url: str, *, max_age_seconds: float = 300) -> bytes: ...


def _no_network(url: str, *, max_age_seconds: float = 300) -> bytes:
    raise TryLater("only a server can fetch a document")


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
    fetch: Fetch = field(default=_no_network, repr=False, compare=False)
    """The document at a URL, from a cache or through the egress guard. Raises `TryLater`."""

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
    headers: Mapping[str, str] = field(default_factory=dict, hash=False)

    @classmethod
    def json(cls, value: Any, status: int = 200) -> "Reply":
        return cls(jsontext.dump(value).encode(), status, "application/json")


@dataclass(frozen=True, kw_only=True)
class KeyPair:
    """The keys of a made-up sender, for tests."""

    private_key: str = field(repr=False)
    """`sign` gets it as `secrets["private_key"]`."""
    secrets: Mapping[str, str] = field(default_factory=dict)
    """The public key, if the mode takes it as a secret."""
    documents: Mapping[str, bytes] = field(default_factory=dict)
    """The public key, by URL, if the mode fetches it."""


class AuthMode(ABC):
    """One way for a delivery to prove that it is genuine. Only `name` and `verify` are needed."""

    name: ClassVar[str]

    class Config(Schema):
        """The mode's options in a workflow file. An option `X_from` gives `secrets[X]`."""

    media_types: ClassVar[Collection[str]] = ("application/json",)
    methods: ClassVar[Collection[str]] = ("POST",)
    default_reply: ClassVar[Reply | None] = None
    refusal_status: ClassVar[int] = 403
    url_check: ClassVar[bool] = False
    gives_claims: ClassVar[bool] = False
    handshake_secrets: ClassVar[Collection[str]] = ()
    """The only secrets that `unsigned_handshake` gets. Never list one that signs."""

    @abstractmethod
    def verify(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> Claims | None:
        """Return if the delivery is genuine, and raise `Refused` if it is not."""

    def sign(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> Mapping[str, str]:
        """Play the sender: return the headers that make this delivery pass `verify`."""
        raise NotImplementedError

    def make_key_pair(self, config: dict[str, Any]) -> KeyPair | None:
        """New keys, if the sender signs with a private key."""
        return None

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

    def unsigned_handshake(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> Reply | None:
        """Answer a request that anyone may have sent, before `verify`; None to go on to that."""
        return None

    def reply_to(self, delivery: Delivery, config: dict[str, Any], outcome: str) -> Reply | None:
        """The 2xx for a delivery that is on disk; None for Foliot's own."""
        return self.default_reply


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

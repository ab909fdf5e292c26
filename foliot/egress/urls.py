"""Reads a handler URL. The guard and the client share this one reading, so cannot disagree."""

import base64
import re
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import unquote_to_bytes

from msgspec import Struct
from urllib3.util import parse_url

from foliot.egress.addresses import Address
from foliot.plugin import Refused

MAX_URL_LENGTH = 2048

_USUAL_PORTS = {"http": 80, "https": 443}
_AUTHORITY = re.compile(r"https?://([^/?#]+)", re.IGNORECASE)
_HOST_NAME = re.compile(r"([a-z0-9_-]+\.)*[a-z0-9_-]+\.?")
# Resolvers read 2130706433, 0x7f000001 and 127.1 as addresses, though they look like names.
_NUMBER = re.compile(r"[0-9]+|0x[0-9a-f]*")
_NOT_A_URL = "must be an absolute http or https URL, such as https://example.com/tasks"


class Endpoint(Struct, frozen=True):
    scheme: str
    host: str
    """As the resolver needs it: ASCII, without brackets, with any trailing dot."""
    port: int

    @property
    def name(self) -> str:
        return self.host.removesuffix(".")

    @property
    def literal(self) -> Address | None:
        try:
            return ip_address(self.host)
        except ValueError:
            return None

    @property
    def authority(self) -> str:
        """As a Host header has it."""
        host = f"[{self.host.partition('%')[0]}]" if ":" in self.host else self.name
        return host if self.port == _USUAL_PORTS[self.scheme] else f"{host}:{self.port}"

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}"


@dataclass(frozen=True)
class HandlerUrl:
    endpoint: Endpoint
    target: str = field(repr=False)
    """The path and query."""
    authorization: str | None = field(repr=False)
    """The URL's credentials, as the value of a header."""


@lru_cache(maxsize=1024)
def read_url(url: str) -> HandlerUrl:
    """Raises `Refused` if the client could not use it. No reason quotes the URL."""
    if not url.isprintable() or " " in url or "\\" in url:
        raise Refused("must not contain spaces, backslashes or control characters")
    if not _AUTHORITY.match(url):
        raise Refused(_NOT_A_URL)
    try:
        parts = parse_url(url)
        host = (parts.host or "").removeprefix("[").removesuffix("]")
        host.encode("idna")  # Fails, as the resolver would, on an empty or overlong label.
    except ValueError:
        raise Refused("must have a valid host and port") from None
    if not host or parts.port == 0:
        raise Refused("must have a valid host and port")
    authorization = None
    if parts.auth:
        user, _, password = parts.auth.partition(":")
        authorization = f"Basic {base64.b64encode(unquote_to_bytes(f'{user}:{password}')).decode()}"
    scheme = "https" if parts.scheme == "https" else "http"
    port = parts.port or _USUAL_PORTS[scheme]
    return HandlerUrl(Endpoint(scheme, host, port), parts.request_uri, authorization)


def read_plain_url(url: str) -> HandlerUrl:
    """As `read_url`, but refuses credentials, and any spelling that could hide where it leads."""
    if len(url) > MAX_URL_LENGTH:
        raise Refused(f"must be at most {MAX_URL_LENGTH} characters long")
    handler = read_url(url)
    authority = _AUTHORITY.findall(url)[0]
    if "@" in authority:
        raise Refused("must not contain credentials")
    if "%" in authority:
        raise Refused("must not have '%' in its host")
    endpoint = handler.endpoint
    if endpoint.literal is None and (
        not _HOST_NAME.fullmatch(endpoint.host)
        or _NUMBER.fullmatch(endpoint.name.rpartition(".")[2])
    ):
        raise Refused("must have a host name, or an IP address written in the usual way")
    return handler

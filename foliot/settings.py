"""Settings, read from the environment and checked once."""

import base64
import binascii
import ipaddress
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, get_args
from urllib.parse import urlsplit

from foliot.common import logs
from foliot.common.environment import variable, with_cause
from foliot.common.logs import quoted
from foliot.errors import StartupError

Network = ipaddress.IPv4Network | ipaddress.IPv6Network

APP_ID = re.compile(r"^(?!app-[a-z0-9]{16}\Z)[a-z0-9_-]{1,64}\Z")
APP_ID_RULE = "1 to 64 of a-z, 0-9, '_' and '-', and not 'app-' with 16 letters or digits"
MIN_TOKEN_LENGTH = 16
PREFIX_VARIABLE = "SCRIPT_NAME"


def _whole_number(low: int, high: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not re.fullmatch(r"[0-9]{1,12}", text) or not low <= int(text) <= high:
            raise ValueError(f"must be a whole number from {low} to {high}, not {quoted(text)}")
        return int(text)

    return read


def _switch(text: str) -> bool:
    if text.lower() not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ValueError(f"must be true or false, not {quoted(text)}")
    return text.lower() in ("1", "true", "yes", "on")


def _one_of(choices: tuple[str, ...]) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}, not {quoted(text)}")
        return text.lower()

    return read


def comma_separated(text: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in text.split(",") if part.strip())


def _paths(text: str) -> tuple[Path, ...]:
    return tuple(Path(part.strip()) for part in re.split(f"[,{os.pathsep}]", text) if part.strip())


def _tokens(text: str) -> dict[str, str]:
    tokens: dict[str, str] = {}
    # Entries are named by position: in a malformed one, the "name" may be the token itself.
    for position, entry in enumerate(comma_separated(text), 1):
        name, _, token = (part.strip() for part in entry.partition(":"))
        if not re.fullmatch(r"[\w.@+-]{1,64}", name) or not token:
            raise ValueError(f"must look like name:token,name:token, and entry {position} does not")
        if len(token) < MIN_TOKEN_LENGTH or not re.fullmatch(r"[!-~]+", token):
            raise ValueError(
                f"has a token, in entry {position}, that is not {MIN_TOKEN_LENGTH} or more "
                "ASCII characters without spaces"
            )
        if name in tokens or token in tokens.values():
            raise ValueError(f"repeats a name or a token in entry {position}")
        tokens[name] = token
    return tokens


def read_master_key(text: str) -> bytes:
    try:
        key = base64.b64decode(text, altchars=b"-_", validate=True)
    except (binascii.Error, ValueError):
        key = b""
    if len(key) != 32:
        raise ValueError("must be 32 bytes in base64. Make one with: openssl rand -base64 32")
    return key


def _networks(text: str) -> tuple[Network, ...]:
    try:
        return tuple(ipaddress.ip_network(part) for part in comma_separated(text))
    except ValueError as error:
        raise ValueError(f"must be ranges such as 10.0.0.0/8,127.0.0.1/32: {error}") from None


def _database_url(text: str) -> str:
    if not re.match(r"postgres(ql)?://|sqlite:///.", text) or text.endswith(":memory:"):
        raise ValueError("must be postgresql://… or sqlite:///path/to/file.db")
    return text


def _app_id(text: str) -> str:
    if not APP_ID.match(text):
        raise ValueError(f"must be {APP_ID_RULE}, not {quoted(text)}")
    return text


def base_url(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise ValueError("must be an address such as https://example.com")
    return text.rstrip("/")


def _trace_url(text: str) -> str:
    if not re.match(r"https?://[^/]", text) or "{trace_id}" not in text:
        raise ValueError("must be an address such as https://jaeger.example.com/trace/{trace_id}")
    return text


def _secret_url(text: str) -> str:
    with suppress(ValueError):  # Its message would quote a part of the URL.
        parts = urlsplit(text)
        if re.fullmatch(r"(?i)https?://[!-\[\]-~]+", text) and parts.hostname and parts.port != 0:
            return text
    raise ValueError(
        "must be an http or https URL in ASCII, with no spaces or backslashes, "
        "such as https://hooks.slack.com/services/…"
    )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _provider_url(text: str) -> str:
    parts = urlsplit(base_url(text))
    # Over plain http, anyone on the way could supply the keys that sessions are checked with.
    if "@" in parts.netloc or not (parts.scheme == "https" or is_loopback(parts.hostname or "")):
        raise ValueError("must be an https address without credentials")
    return text.rstrip("/")


def _issuer(text: str) -> str:
    """Kept to the letter, a last slash included, since tokens must name exactly this."""
    _provider_url(text)
    if not re.fullmatch(r"https?://[!-~]{1,500}", text) or re.search(r"[?#]|/\.well-known/", text):
        raise ValueError("must be the provider's issuer, with no /.well-known/… or query after it")
    return text


def _domains(text: str) -> tuple[str, ...]:
    domains = tuple(domain.removeprefix("@") for domain in comma_separated(text.lower()))
    if not all(re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)+", domain) for domain in domains):
        raise ValueError("must be domains such as example.com,example.org, with no wildcard")
    return domains


def _clerk_key(prefix: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if not re.fullmatch(f"{prefix}_[!-~]+", text):
            raise ValueError(f"must be the key from Clerk's dashboard that starts with {prefix}_")
        return text

    return read


def _origins(text: str) -> tuple[str, ...]:
    origins = tuple(origin.rstrip("/").lower() for origin in comma_separated(text))
    if not origins or not all(re.fullmatch(r"[a-z-]+://[^/?#@*\s]+", o) for o in origins):
        raise ValueError("must be origins such as https://foliot.example.com,http://localhost:8080")
    return origins


def _svix_secret(text: str) -> bytes:
    encoded = text.removeprefix("whsec_").rstrip("=")
    # svix itself would skip whatever is not base64, and make a short key of the rest.
    if not re.fullmatch(r"[A-Za-z0-9+/]{16,}", encoded) or len(encoded) % 4 == 1:
        raise ValueError("must be the endpoint's signing secret from Clerk: whsec_ and base64")
    return base64.b64decode(encoded + "==")


@dataclass(frozen=True, repr=False)  # Some are secrets.
class Settings:
    """Each is read from `FOLIOT_` and its name in capitals, by the function beside its type."""

    instance_dir: Annotated[Path, Path] = Path("instance")
    database_url: Annotated[str | None, _database_url] = None
    master_key: Annotated[bytes | None, read_master_key] = None
    new_master_key: Annotated[bytes | None, read_master_key] = None  # Only for `foliot rekey`.
    operator_tokens: Annotated[Mapping[str, str], _tokens] = field(default_factory=dict)
    readonly_tokens: Annotated[Mapping[str, str], _tokens] = field(default_factory=dict)
    env: Annotated[str, str.lower] = ""

    clerk_issuer: Annotated[str | None, _provider_url] = None
    clerk_secret_key: Annotated[str | None, _clerk_key("sk")] = None
    clerk_publishable_key: Annotated[str | None, _clerk_key("pk")] = None
    clerk_authorized_parties: Annotated[tuple[str, ...], _origins] = ()
    clerk_webhook_secret: Annotated[bytes | None, _svix_secret] = None
    clerk_api_url: Annotated[str, _provider_url] = "https://api.clerk.com/v1"

    oidc_issuer: Annotated[str | None, _issuer] = None
    oidc_client_id: Annotated[str | None, str] = None
    oidc_client_secret: Annotated[str | None, str] = None
    oidc_trusted_domains: Annotated[tuple[str, ...], _domains] = ()

    host: Annotated[str, str] = "127.0.0.1"
    port: Annotated[int, _whole_number(0, 65535)] = 8080
    workers: Annotated[int, _whole_number(1, 256)] = 1
    public_url: Annotated[str | None, base_url] = None
    console_url: Annotated[str | None, base_url] = None
    trace_url: Annotated[str | None, _trace_url] = None
    listen_only: Annotated[bool, _switch] = False

    workflows: Annotated[tuple[Path, ...], _paths] = ()
    app: Annotated[str, _app_id] = "default"
    handler_url: Annotated[str | None, str] = None

    max_body_bytes: Annotated[int, _whole_number(1, 256 * 1024**2)] = 1024 * 1024
    body_timeout_ms: Annotated[int, _whole_number(1, 3_600_000)] = 5000
    max_concurrent: Annotated[int, _whole_number(1, 100_000)] = 256

    no_dispatch: Annotated[bool, _switch] = False
    max_pushes: Annotated[int, _whole_number(1, 100_000)] = 256
    handler_egress: Annotated[str, str] = "public"
    handler_allow_cidrs: Annotated[tuple[Network, ...], _networks] = ()

    retention_days: Annotated[int, _whole_number(0, 36_500)] = 30
    delivery_retention_days: Annotated[int, _whole_number(0, 36_500)] = 7

    log_format: Annotated[str, _one_of(logs.FORMATS)] = "text"
    log_level: Annotated[str, _one_of(logs.LEVELS)] = "info"
    alert_url: Annotated[str | None, _secret_url] = None

    @classmethod
    def from_environ(cls, environ: Mapping[str, str] = os.environ) -> "Settings":
        """An empty variable counts as unset."""
        values = {}
        for name in cls.__dataclass_fields__:
            if text := variable(variable_name(name), environ):
                try:
                    values[name] = read_setting(name, text)
                except ValueError as error:
                    raise StartupError(with_cause(f"{variable_name(name)} {error}", text)) from None
        return cls(**values)

    def public_origin(self, prefix: str) -> str | None:
        """What precedes a path that has the prefix. The public URL may end in it, or not."""
        if self.public_url and prefix and urlsplit(self.public_url).path.endswith(prefix):
            return self.public_url.removesuffix(prefix)
        return self.public_url

    def console_origin(self) -> str | None:
        """As a browser writes it in an Origin header."""
        if not (url := self.console_url or self.public_url):
            return None
        parts = urlsplit(url.lower())
        default_port = ":443" if parts.scheme == "https" else ":80"
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].removesuffix(default_port)}"


def read_prefix() -> str:
    """Not among the settings: scripts use this name too, and only a server should mind."""
    text = variable(PREFIX_VARIABLE)
    prefix = text.rstrip("/")
    if not re.fullmatch(r"(/(?!\.\.?(/|$))[A-Za-z0-9_.~%!$&'()*+,;=:@-]+)*", prefix):
        message = f"{PREFIX_VARIABLE} must be a path such as /foliot, not {quoted(text)}"
        raise StartupError(with_cause(message, text))
    return prefix


def variable_name(setting: str) -> str:
    return f"FOLIOT_{setting.upper()}"


def read_setting(setting: str, text: str) -> Any:
    """Raises ValueError with the rest of a sentence about the setting."""
    return get_args(Settings.__annotations__[setting])[1](text)

"""Settings, read from the environment and checked once."""

import base64
import binascii
import ipaddress
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from foliot.errors import StartupError
from foliot.logs import quoted

Network = ipaddress.IPv4Network | ipaddress.IPv6Network

APP_ID = re.compile(r"(?!app-[a-z0-9]{16}\Z)[a-z0-9_-]{1,64}\Z")
APP_ID_RULE = "1 to 64 of a-z, 0-9, '_' and '-', and not 'app-' with 16 letters or digits"
MIN_TOKEN_LENGTH = 16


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


def _setting(read: Callable[[str], Any], *, secret: bool = False) -> dict[str, Any]:
    return {"metadata": {"read": read}, "repr": not secret}


@dataclass(frozen=True)
class Settings:
    """Each field is read from `FOLIOT_` and its name in capitals."""

    instance_dir: Path = field(default=Path("instance"), **_setting(Path))
    database_url: str | None = field(default=None, **_setting(_database_url, secret=True))
    master_key: bytes | None = field(default=None, **_setting(read_master_key, secret=True))
    operator_tokens: Mapping[str, str] = field(
        default_factory=dict, **_setting(_tokens, secret=True)
    )
    readonly_tokens: Mapping[str, str] = field(
        default_factory=dict, **_setting(_tokens, secret=True)
    )
    env: str = field(default="", **_setting(str.lower))

    host: str = field(default="127.0.0.1", **_setting(str))
    port: int = field(default=8080, **_setting(_whole_number(0, 65535)))
    workers: int = field(default=1, **_setting(_whole_number(1, 256)))
    public_url: str | None = field(default=None, **_setting(base_url))
    listen_only: bool = field(default=False, **_setting(_switch))

    workflows: tuple[Path, ...] = field(default=(), **_setting(_paths))
    app: str = field(default="default", **_setting(_app_id))
    handler_url: str | None = field(default=None, **_setting(str, secret=True))

    max_body_bytes: int = field(default=1024 * 1024, **_setting(_whole_number(1, 256 * 1024**2)))
    body_timeout_ms: int = field(default=5000, **_setting(_whole_number(1, 3_600_000)))
    max_concurrent: int = field(default=256, **_setting(_whole_number(1, 100_000)))

    no_dispatch: bool = field(default=False, **_setting(_switch))
    max_pushes: int = field(default=256, **_setting(_whole_number(1, 100_000)))
    handler_egress: str = field(default="public", **_setting(str))
    handler_allow_cidrs: tuple[Network, ...] = field(default=(), **_setting(_networks))

    retention_days: int = field(default=30, **_setting(_whole_number(0, 36_500)))
    delivery_retention_days: int = field(default=7, **_setting(_whole_number(0, 36_500)))

    @classmethod
    def from_environ(cls, environ: Mapping[str, str] = os.environ) -> "Settings":
        """An empty variable counts as unset."""
        values = {}
        for name, spec in cls.__dataclass_fields__.items():
            if text := environ.get(variable_name(name), "").strip():
                try:
                    values[name] = spec.metadata["read"](text)
                except ValueError as error:
                    raise StartupError(f"{variable_name(name)} {error}") from None
        return cls(**values)


def variable_name(setting: str) -> str:
    return f"FOLIOT_{setting.upper()}"

"""The addresses that the server listens on, and how many connections it can hold."""

import errno
import os
import resource
import socket
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from gunicorn.util import is_ipv6

from foliot.common.logs import quoted
from foliot.errors import StartupError
from foliot.settings import Settings

_WANTED_CONNECTIONS = 10_000
# For the database, logs and the like.
_SPARE_FILES = 128


def host_and_port(host: str, port: int) -> str:
    return f"[{host.strip('[]')}]:{port}" if ":" in host else f"{host}:{port}"


def hosts_of(addresses: Iterable[Any]) -> list[str]:
    """Leaves out unix sockets."""
    return [address[0] for address in addresses if isinstance(address, tuple)]


def listening_url(listeners: Iterable[socket.socket], cfg: Any) -> str:
    addresses = [listener.getsockname() for listener in listeners]
    for address in addresses:
        if isinstance(address, tuple):
            return f"{'https' if cfg.is_ssl else 'http'}://{host_and_port(*address[:2])}"
    return f"unix:{addresses[0]}"


def check_bindable(cfg: Any) -> None:
    """Fail now, with one message, where gunicorn would try and complain for five seconds."""
    inherits_sockets = "LISTEN_FDS" in os.environ or "GUNICORN_FD" in os.environ
    if inherits_sockets or cfg.reuse_port:
        return
    for host, port in (address for address in cfg.address if isinstance(address, tuple)):
        try:
            with socket.socket(socket.AF_INET6 if is_ipv6(host) else socket.AF_INET) as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind((host, port))
        except (OSError, TypeError, OverflowError) as error:
            if getattr(error, "errno", None) == errno.EADDRINUSE:
                cause = "the port is already in use. Stop what is using it, or choose another"
            else:
                cause = f"{getattr(error, 'strerror', error)}. Choose another address"
            raise StartupError(
                f"cannot listen on {quoted(host_and_port(host, port))}: {cause} "
                "(--host and --port, or gunicorn's --bind)."
            ) from None


def make_room_for_connections(settings: Settings) -> int:
    """Raise the soft limit on open files, and return how many connections fit under it."""
    # Each delivery slot may have an upload in it and a refused sender lingering beside it.
    connections = max(_WANTED_CONNECTIONS, 4 * settings.max_concurrent)
    other_files = 2 * settings.max_pushes + _SPARE_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = connections + other_files
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return connections
    with suppress(ValueError, OSError):
        raised = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
        soft = raised
    return max(soft - other_files, soft * 2 // 3)

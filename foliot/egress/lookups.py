"""Name lookups for pushes, arranged so that one slow name delays no other.

A lookup cannot be interrupted, so it keeps its thread after the push has given up. gevent's own
ten threads would all be taken by ten pushes to one such name.
"""

import socket
from functools import cache
from ipaddress import ip_address
from typing import cast

from gevent import monkey
from gevent.event import AsyncResult
from gevent.threadpool import ThreadPool

from foliot.egress.addresses import Address

_MAX_NAMES_AT_ONCE = 256

_getaddrinfo = monkey.get_original("socket", "getaddrinfo")
_under_way: dict[str, "AsyncResult[list[Address] | OSError]"] = {}


def resolve_name(host: str, port: int) -> list[Address]:
    """Callers that ask for a name while it is being looked up share that lookup."""
    lookup = _under_way.get(host)
    if lookup is None:
        lookup = _under_way[host] = AsyncResult()
        lookup.rawlink(lambda _: _under_way.pop(host))
        # In a greenlet of its own, which the first caller's deadline does not end.
        _threads().apply_async(_look_up, (host, port)).link(lookup)
    found = cast(list[Address] | OSError, lookup.get())
    if isinstance(found, OSError):
        raise OSError(*found.args)
    return found


@cache
def _threads() -> ThreadPool:
    return ThreadPool(_MAX_NAMES_AT_ONCE)


def _look_up(host: str, port: int) -> list[Address] | OSError:
    # gevent prints whatever a thread raises, so a failure travels back as a value.
    try:
        found = _getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except OSError as error:
        return error
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))

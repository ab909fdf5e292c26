"""Opens sockets, and only to addresses that the guard has just judged."""

import socket
from collections.abc import Callable, Sequence

from foliot.egress.addresses import Address
from foliot.egress.failures import Blocked, Unreachable
from foliot.egress.guard import Guard
from foliot.egress.urls import Endpoint
from foliot.plugin import Refused

Resolver = Callable[[str, int], Sequence[Address]]
Connector = Callable[[Address, int, float], socket.socket]

# One address that drops packets must not use up the time of those after it.
_SECONDS_BEFORE_NEXT_ADDRESS = 3.0


def open_socket(address: Address, port: int, timeout: float) -> socket.socket:
    sock = socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6)
    try:
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.settimeout(timeout)
        sock.connect((str(address), port))
    except BaseException:
        sock.close()
        raise
    return sock


class Dialer:
    def __init__(self, guard: Guard, resolve: Resolver, connect: Connector) -> None:
        self._guard, self._resolve, self._connect = guard, resolve, connect

    def dial(self, endpoint: Endpoint, timeout: float) -> socket.socket:
        *earlier, last = self._permitted(endpoint)
        for address in earlier:
            try:
                wait = min(timeout / 2, _SECONDS_BEFORE_NEXT_ADDRESS)
                sock = self._connect(address, endpoint.port, wait)
            except OSError:
                continue
            sock.settimeout(timeout)
            return sock
        return self._connect(last, endpoint.port, timeout)

    def _permitted(self, endpoint: Endpoint) -> list[Address]:
        addresses = self._addresses(endpoint)
        permitted, reasons = [], []
        for address in addresses:
            try:
                self._guard.check_address(endpoint, address)
                permitted.append(address)
            except Refused as refusal:
                reasons.append(str(refusal))
        if not permitted:
            detail = f"{endpoint}: {reasons[0]}.{self._guard.remedy(endpoint, addresses)}"
            raise Blocked("handler address is not allowed", detail)
        return permitted

    def _addresses(self, endpoint: Endpoint) -> Sequence[Address]:
        if (literal := endpoint.literal) is not None:
            return [literal]
        try:
            if addresses := self._resolve(endpoint.host, endpoint.port):
                return addresses
            cause = "no addresses"
        except OSError as error:
            cause = str(error)
        raise Unreachable("handler host name did not resolve", f"{endpoint}: {cause}")

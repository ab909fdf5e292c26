"""Passes pushes on to a command's port, and holds them while the command starts.

A refused connection would use up one of the step's attempts each time that a file is saved.
"""

import socket
import time
from contextlib import suppress
from threading import Thread

_PATIENCE_SECONDS = 20


def start_relay(listener: socket.socket) -> int:
    """Returns a free port, for the command to listen on."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
    Thread(target=_accept, args=[listener, port], daemon=True).start()
    return port


def _accept(listener: socket.socket, port: int) -> None:
    with suppress(OSError):  # The listener has been closed.
        while True:
            Thread(target=_relay, args=[listener.accept()[0], port], daemon=True).start()


def _relay(server: socket.socket, port: int) -> None:
    with server, suppress(OSError), _connect(port) as handler:
        Thread(target=_copy, args=[server, handler], daemon=True).start()
        _copy(handler, server)
        server.shutdown(socket.SHUT_RDWR)


def _connect(port: int) -> socket.socket:
    give_up_at = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < give_up_at:
        for address in ("127.0.0.1", "::1"):  # A program that listens on localhost gets either.
            with suppress(OSError):
                return socket.create_connection((address, port))
        time.sleep(0.05)
    raise ConnectionRefusedError


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while piece := source.recv(65536):
            target.sendall(piece)
        target.shutdown(socket.SHUT_WR)

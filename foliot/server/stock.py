"""What can be done from outside for gunicorn's own gevent worker (`-k gevent`)."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from types import FrameType
from typing import Any
from weakref import WeakSet
from wsgiref.types import WSGIEnvironment

from foliot.server.connections.closing import Linger
from foliot.settings import Settings


def adapt_stock_worker(worker: Any, settings: Settings) -> None:
    """Have it linger after a refusal, and not wait for idle connections when it stops."""
    from werkzeug.wsgi import ClosingIterator

    app, handle_exit = worker.wsgi, worker.handle_exit
    linger = Linger(settings.max_concurrent)
    idle: WeakSet[socket.socket] = WeakSet()

    def call(environ: WSGIEnvironment, start_response: Any) -> Iterable[bytes]:
        sock = environ["gunicorn.socket"]
        idle.discard(sock)

        def after_reply() -> None:
            if start_response.__self__.must_close or not worker.alive:
                linger.discard_input(sock)
            else:
                idle.add(sock)

        return ClosingIterator(app(environ, start_response), after_reply)

    def drop_idle_and_exit(number: int, frame: FrameType | None) -> None:
        handle_exit(number, frame)
        for sock in idle:
            # Through a copy, so that the waiting reader sees an ordinary end and not an error.
            with suppress(OSError), sock.dup() as copy:
                copy.shutdown(socket.SHUT_RDWR)

    worker.wsgi, worker.handle_exit = call, drop_idle_and_exit

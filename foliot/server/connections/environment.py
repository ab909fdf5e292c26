"""The WSGI environment of a request, with the keys and values that gunicorn would give it."""

import io
from functools import lru_cache
from typing import Any
from urllib.parse import unquote
from wsgiref.types import WSGIEnvironment

from gevent.socket import socket
from gunicorn.http.wsgi import WSGIErrorsWrapper, base_environ

from foliot.server.connections.request import Request
from foliot.server.connections.response import Response


class _ErrorLog(io.TextIOBase):
    """Finds the log's files at each write, since SIGUSR1 replaces them."""

    def __init__(self, cfg: Any) -> None:
        self._cfg = cfg

    def write(self, text: str) -> int:
        WSGIErrorsWrapper(self._cfg).write(text)
        return len(text)


def of_listener(cfg: Any, address: Any) -> WSGIEnvironment:
    name, port = address[:2] if isinstance(address, tuple) else (_text(address), "")
    return {
        **base_environ(cfg),
        "wsgi.errors": _ErrorLog(cfg),
        "wsgi.multithread": True,
        "SERVER_NAME": name,
        "SERVER_PORT": str(port),
    }


def of_connection(listener: WSGIEnvironment, sock: socket, peer: Any) -> WSGIEnvironment:
    environ = {**listener, "gunicorn.socket": sock}
    if isinstance(peer, tuple):
        environ["REMOTE_ADDR"], environ["REMOTE_PORT"] = peer[0], str(peer[1])
    else:
        environ["REMOTE_ADDR"] = _text(peer)
    return environ


def of_request(
    connection: WSGIEnvironment, request: Request, response: Response
) -> WSGIEnvironment:
    environ, prefix = connection.copy(), ""
    for name, value in request.headers:
        key = _key_of(name)
        environ[key] = f"{environ[key]},{value}" if key in environ else value
        if name == "SCRIPT_NAME":  # It has come this far only if gunicorn's settings allow it.
            prefix = value
    if not request.path.startswith(prefix):
        raise ValueError("The path does not begin with the SCRIPT_NAME header")
    environ["REQUEST_METHOD"] = request.method
    environ["RAW_URI"] = request.uri
    environ["SCRIPT_NAME"] = prefix
    environ["PATH_INFO"] = unquote(request.path.removeprefix(prefix), "latin-1")
    environ["QUERY_STRING"] = request.query
    environ["SERVER_PROTOCOL"] = "HTTP/1.1" if request.version[1] else "HTTP/1.0"
    environ["wsgi.url_scheme"] = request.scheme
    environ["wsgi.input"] = request.body
    environ["wsgi.early_hints"] = response.send_early_hints
    # A unix socket has no name or port that a URL could be made from.
    if not environ["SERVER_PORT"] and (host := environ.get("HTTP_HOST")):
        usual_port = "443" if request.scheme == "https" else "80"
        environ["SERVER_NAME"], environ["SERVER_PORT"] = f"{host}:{usual_port}".split(":")[:2]
    return environ


@lru_cache(maxsize=256)
def _key_of(header: str) -> str:
    key = header.replace("-", "_")
    return key if header in ("CONTENT-TYPE", "CONTENT-LENGTH") else f"HTTP_{key}"


def _text(address: str | bytes) -> str:
    """That of an abstract unix socket comes as bytes."""
    return address.decode() if isinstance(address, bytes) else address

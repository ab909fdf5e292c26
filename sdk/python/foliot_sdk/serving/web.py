"""Pushes over WSGI, Flask and ASGI."""

import sys
from collections.abc import Awaitable, Callable, MutableMapping
from http import HTTPStatus
from typing import TYPE_CHECKING, Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from foliot_sdk.forks import PerProcess
from foliot_sdk.running.attempt import Attempt
from foliot_sdk.running.outcomes import Outcome
from foliot_sdk.running.threads import Threads
from foliot_sdk.serving.pushes import Pushes, Refusal, Reply, reply_to

if TYPE_CHECKING:
    from flask import Blueprint

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


def wsgi_app(pushes: Pushes) -> WSGIApplication:
    threads = PerProcess(lambda: Threads(sys.maxsize))  # The server's own threads are the limit.

    def app(environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        def header(name: str) -> str | None:
            key = name.upper().replace("-", "_")
            return environ.get(key if key == "CONTENT_LENGTH" else f"HTTP_{key}")

        def read() -> bytes:
            # A proxy may have made it chunked. Reading on is safe only if the server ends it.
            unknown = pushes.max_body_bytes + 1 if environ.get("wsgi.input_terminated") else 0
            wanted = int(header("content-length") or unknown)
            body = bytearray()
            while len(body) < wanted and (piece := environ["wsgi.input"].read(wanted - len(body))):
                body += piece
            return bytes(body)

        def run(attempt: Attempt) -> Outcome:
            # Under a server with one thread, steps may use objects that are tied to it.
            return (
                attempt.run_on(threads.get())
                if environ.get("wsgi.multithread")
                else attempt.run_here()
            )

        reply = pushes.answer(environ["REQUEST_METHOD"], header, read, run)
        start_response(f"{reply.status} {HTTPStatus(reply.status).phrase}", reply.headers)
        return [reply.body]

    return app


def flask_blueprint(pushes: Pushes, name: str) -> "Blueprint":
    from flask import Blueprint, Response, request

    blueprint = Blueprint(name, __name__)

    # Flask would otherwise redirect a prefix that lacks the slash, and pushes follow no redirect.
    @blueprint.post("/", strict_slashes=False)
    def take_push() -> Response:
        request.max_content_length = pushes.max_body_bytes + 1
        # On this thread, for which the app's request hooks open and close their connections.
        reply = pushes.answer(
            request.method, request.headers.get, request.get_data, Attempt.run_here
        )
        return Response(reply.body, reply.status, reply.headers)

    return blueprint


class AsgiApp:
    """A class, because Starlette's `add_route` takes a function for a view."""

    def __init__(self, pushes: Pushes, threads: int) -> None:
        if threads < 1:
            raise ValueError("threads must be 1 or more")
        self._pushes = pushes
        self._threads = PerProcess(lambda: Threads(threads))

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            for stage in ("startup", "shutdown"):
                await receive()
                await send({"type": f"lifespan.{stage}.complete"})
        elif scope["type"] == "http":
            reply = await self._answer(scope, receive)
            headers = [(name.lower().encode(), value.encode()) for name, value in reply.headers]
            await send({"type": "http.response.start", "status": reply.status, "headers": headers})
            await send({"type": "http.response.body", "body": reply.body})
        else:
            await send({"type": "websocket.close"})

    async def _answer(self, scope: Message, receive: Receive) -> Reply:
        pushes = self._pushes
        headers = {k.decode("latin-1").lower(): v.decode("latin-1") for k, v in scope["headers"]}
        try:
            proof = pushes.screen(scope["method"], headers.get)
            attempt = pushes.accept(proof, await self._read(receive))
        except Refusal as refusal:
            return refusal.reply
        return reply_to(await attempt.run_async(self._threads.get()))

    async def _read(self, receive: Receive) -> bytes:
        body = bytearray()
        while True:
            message = await receive()
            body += message.get("body", b"")
            self._pushes.check_size(len(body))
            if not message.get("more_body"):
                return bytes(body)

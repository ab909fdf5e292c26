"""Pushes over WSGI, Flask and ASGI."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable, MutableMapping
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import TYPE_CHECKING, Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from foliot.sdk.outcomes import call_async
from foliot.sdk.pushes import Pushes, Refusal, Reply, reply_to

if TYPE_CHECKING:
    from flask import Blueprint

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


def wsgi_app(pushes: Pushes) -> WSGIApplication:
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

        reply = pushes.answer(environ["REQUEST_METHOD"], header, read)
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
        reply = pushes.answer(request.method, request.headers.get, request.get_data)
        return Response(reply.body, reply.status, reply.headers)

    return blueprint


class AsgiApp:
    """A class, because Starlette's `add_route` takes a function for a view."""

    def __init__(self, pushes: Pushes, threads: int) -> None:
        self._pushes = pushes
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix="foliot-step")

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
            task = pushes.verify(proof, await self._read(receive))
        except Refusal as refusal:
            return refusal.reply
        return reply_to(await call_async(pushes.function_for(task), task, self._in_thread))

    async def _read(self, receive: Receive) -> bytes:
        body = bytearray()
        while True:
            message = await receive()
            body += message.get("body", b"")
            self._pushes.check_size(len(body))
            if not message.get("more_body"):
                return bytes(body)

    def _in_thread(self, function: Callable[[], Any]) -> Awaitable[Any]:
        context = contextvars.copy_context()
        return asyncio.get_running_loop().run_in_executor(self._threads, context.run, function)

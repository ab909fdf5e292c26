"""What a view knows about the request that it serves, and how it answers."""

from flask import Response, current_app, g, request

from foliot.access.callers import Caller
from foliot.access.permissions import Role
from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.common.link_tokens import masked_bytes
from foliot.services import Services
from foliot.web.wire import read_body

EXTENSION = "foliot"


def services() -> Services:
    found: Services = current_app.extensions[EXTENSION]
    return found


def caller() -> Caller:
    found: Caller = g.caller
    return found


def caller_role() -> Role:
    """With the app or workspace in the address. Tokens and keys count as owners or viewers."""
    found: Role = g.role
    return found


def raw_body(extra_bytes: int = 0) -> bytes:
    settings = services().settings
    return read_body(
        request.environ, settings.max_body_bytes + extra_bytes, settings.body_timeout_ms
    )


def reply(value: Json, status: int = 200) -> Response:
    return reply_text(jsontext.dump(value), status)


def reply_text(json_text: str | bytes, status: int = 200) -> Response:
    body = json_text.encode() if isinstance(json_text, str) else json_text
    return Response(masked_bytes(body), status, mimetype="application/json")


def no_content() -> Response:
    response = Response(status=204)
    del response.headers["Content-Type"]
    return response

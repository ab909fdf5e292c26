"""Serving under the prefix that SCRIPT_NAME gives."""

from collections.abc import Iterable
from urllib.parse import unquote
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from foliot.plugin import Reply
from foliot.settings import PREFIX_VARIABLE
from foliot.web import wire


def under_prefix(app: WSGIApplication, prefix: str) -> WSGIApplication:
    if not prefix:
        return app
    decoded = unquote(prefix, "latin-1")
    message = (
        f"Every address of this server begins with {prefix} ({PREFIX_VARIABLE}). "
        "A proxy must pass that on."
    )
    outside = Reply.json({"error": "not_found", "message": message}, 404)

    def call(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["SCRIPT_NAME"] + environ["PATH_INFO"]
        if not f"{path}/".startswith(f"{decoded}/"):
            wire.close_connection(environ)
            body = wire.send_reply(start_response, outside)
            return [] if environ["REQUEST_METHOD"] == "HEAD" else body
        environ["SCRIPT_NAME"], environ["PATH_INFO"] = prefix, path.removeprefix(decoded) or "/"
        return app(environ, start_response)

    return call

"""Serves the console's files. They hold no data, so they are not routes and take no credential."""

from flask import Flask, Response, redirect, request, send_from_directory
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import MethodNotAllowed

from foliot.console.page import STATIC, ConsolePage
from foliot.services import Services
from foliot.triggers.endpoint import TriggerEndpoint
from foliot.web.addresses import CONSOLE

_FILES = f"{CONSOLE}static/"
_READING = ("GET", "HEAD")
# Not from the system's table: a browser runs a module only if its type is right.
_MEDIA_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


def mount_console(app: Flask, shared: Services) -> None:
    page = ConsolePage(shared.settings)
    triggers = TriggerEndpoint(shared.receiver, shared.settings)

    @app.before_request
    def serve_console() -> ResponseReturnValue | None:
        path, is_reading = request.path, request.method in _READING
        if path == "/" and not is_reading:
            return triggers  # A misdirected delivery is refused as at any other address.
        if path not in ("/", CONSOLE.rstrip("/")) and not path.startswith(CONSOLE):
            return None
        if not is_reading:
            raise MethodNotAllowed(_READING)
        if not path.startswith(CONSOLE):
            return redirect(request.script_root + CONSOLE)
        if path.startswith(_FILES):
            media_type = _MEDIA_TYPES.get(path.rpartition(".")[2], "text/plain")
            return send_from_directory(STATIC, path.removeprefix(_FILES), mimetype=media_type)
        headers = {"Content-Security-Policy": page.policy, "Referrer-Policy": "strict-origin"}
        return Response(page.html(request.script_root), headers=headers, mimetype="text/html")

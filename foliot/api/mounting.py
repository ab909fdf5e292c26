"""Puts the API on a Flask app, behind the one check of credentials."""

import pkgutil
from importlib import import_module
from pathlib import Path

from flask import Flask, Response, current_app, g, request
from flask_smorest import Api

from foliot import __version__
from foliot.access.permissions import Permission, authorize
from foliot.api.context import services
from foliot.api.errors import handle_errors


def mount_api(app: Flask) -> None:
    app.config.update(API_TITLE="Foliot", API_VERSION=__version__, OPENAPI_VERSION="3.1.0")
    app.url_map.merge_slashes = False
    api = Api(app)
    for module in pkgutil.iter_modules([str(Path(__file__).parent)], "foliot.api."):
        if routes := getattr(import_module(module.name), "routes", None):
            api.register_blueprint(routes)
    handle_errors(app)
    app.before_request(_check_caller)
    app.after_request(_forbid_caching)


def _check_caller() -> None:
    shared = services()
    permission: Permission | None = None
    if request.endpoint is not None:
        # A route that declares nothing fails here, rather than being open.
        permission = vars(current_app.view_functions[request.endpoint])["permission"]
        if permission is None:
            return
    g.caller = shared.callers.identify(request.headers.get("Authorization"))
    if permission is not None:
        authorize(shared.store, g.caller, permission, (request.view_args or {}).get("appId"))


def _forbid_caching(response: Response) -> Response:
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response

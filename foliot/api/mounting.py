"""Puts the API on a Flask app, behind the one check of credentials."""

import pkgutil
from importlib import import_module
from pathlib import Path

from flask import Flask, Response, current_app, g, request

from foliot.access.permissions import Permission, authorize
from foliot.api import clerk_webhook
from foliot.api.console import mount_console
from foliot.api.context import EXTENSION, services
from foliot.api.errors import handle_errors
from foliot.api.openapi import DescribedApi
from foliot.settings import Settings


def mount_api(app: Flask) -> None:
    mount_routes(app, app.extensions[EXTENSION].settings)
    handle_errors(app)
    mount_console(app, app.extensions[EXTENSION])
    app.before_request(_check_caller)
    app.after_request(_forbid_caching)


def mount_routes(app: Flask, settings: Settings) -> None:
    """Enough to describe the API, with no database."""
    app.url_map.merge_slashes = False
    api = DescribedApi(app)
    for module in pkgutil.iter_modules([str(Path(__file__).parent)], "foliot.api."):
        routes = getattr(import_module(module.name), "routes", None)
        if routes and (routes is not clerk_webhook.routes or settings.clerk_webhook_secret):
            api.register_blueprint(routes)


def _check_caller() -> None:
    # Clerk has no bearer token, and is better told that the route is missing than asked for one.
    if request.path == clerk_webhook.PATH:
        return
    shared = services()
    permission: Permission | None = None
    if request.endpoint is not None:
        # A route that declares nothing fails here, rather than being open.
        permission = vars(current_app.view_functions[request.endpoint])["permission"]
        if permission is None:
            return
    g.caller = shared.callers.identify(request.headers.get("Authorization"))
    if permission is not None:
        named = request.view_args or {}
        g.role = authorize(
            shared.store, g.caller, permission, named.get("appId"), named.get("workspaceId")
        )


def _forbid_caching(response: Response) -> Response:
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response

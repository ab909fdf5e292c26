"""Puts the API on a Flask app, behind the one check of credentials."""

from flask import Flask, Response, current_app, g, request

from foliot.access.callers import Caller
from foliot.access.permissions import Permission, authorize
from foliot.api.access import clerk_webhook, cookies
from foliot.api.access.sign_in import serve_sign_in
from foliot.api.base.context import EXTENSION, services
from foliot.api.base.errors import handle_errors
from foliot.api.base.memory import release_body
from foliot.api.console import mount_console
from foliot.api.openapi import all_routes
from foliot.fairness.owners import current_owner, outside_any_app


def mount_api(app: Flask) -> None:
    app.url_map.merge_slashes = False
    for routes in all_routes(app.extensions[EXTENSION].settings):
        app.register_blueprint(routes)
    handle_errors(app)
    app.before_request(serve_sign_in)
    mount_console(app, app.extensions[EXTENSION])
    app.before_request(_check_caller)
    app.after_request(_forbid_caching)
    app.teardown_request(release_body)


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
    g.caller = _identify()
    if permission is not None:
        named = request.view_args or {}
        g.role = authorize(
            shared.store, g.caller, permission, named.get("appId"), named.get("workspaceId")
        )
        app_id = named.get("appId") or g.caller.app_id
        current_owner.set(shared.owner_of(app_id) if app_id else outside_any_app(g.caller.actor))


def _identify() -> Caller:
    """A bearer token, right or wrong, is judged alone."""
    shared, authorization = services(), request.headers.get("Authorization", "")
    may_have_cookie = shared.settings.oidc_issuer and not authorization.lower().startswith("bearer")
    if may_have_cookie and (cookie := cookies.SESSION.read()):
        cookies.require_own_page()
        return shared.callers.identify_by_cookie(cookie)
    return shared.callers.identify(authorization)


def _forbid_caching(response: Response) -> Response:
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response

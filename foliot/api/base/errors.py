"""Every failure of an API request, in one shape."""

import logging

from flask import Flask, Response, current_app, got_request_exception, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from foliot.access.secrets.vault import CannotOpen
from foliot.api.base.context import reply, services
from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.errors import Invalid, RequestError
from foliot.web.wire import BodyRefused

log = logging.getLogger(__name__)

_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}


def handle_errors(app: Flask) -> None:
    app.register_error_handler(RequestError, _refused)
    app.register_error_handler(BodyRefused, _body_refused)
    app.register_error_handler(CannotOpen, _cannot_open)
    app.register_error_handler(HTTPException, _no_route)
    app.register_error_handler(Exception, _broken)


def announce(error: Exception) -> None:
    """Error trackers listen for this signal, which Flask sends only if no handler takes `error`."""
    app = current_app._get_current_object()  # type: ignore[attr-defined]
    got_request_exception.send(app, _async_wrapper=app.ensure_sync, exception=error)


def _error(status: int, code: str, message: str, **more: Json) -> Response:
    response = reply({"error": code, "message": message, **more}, status)
    response.headers.update(_HEADERS.get(status, {}))
    return response


def _refused(error: RequestError) -> Response:
    more = {"fields": error.fields} if isinstance(error, Invalid) else {}
    return _error(error.status, error.code, error.message, **more)


def _body_refused(error: BodyRefused) -> Response:
    return _error(error.reply.status, error.code, error.reason)


def _cannot_open(error: CannotOpen) -> Response:
    try:
        services().store.read(services().vault.confirm)
    except RequestError as cause:
        return _refused(cause)
    return _broken(error)


def _no_route(error: HTTPException) -> Response:
    if isinstance(error, MethodNotAllowed):
        allowed = ", ".join(sorted(error.valid_methods or ()))
        response = _error(405, "method_not_allowed", f"This route takes {allowed}.")
        response.headers["Allow"] = allowed
        return response
    if error.code == 404:
        return _error(404, "not_found", "There is no such route. GET /openapi.json lists them.")
    return _error(error.code or 400, "bad_request", error.name)


def _broken(error: Exception) -> Response:
    announce(error)
    named = request.view_args or {}
    about = {"app": named.get("appId"), "run_id": named.get("runId"), "step": named.get("step")}
    log.error("%s %s failed", request.method, quoted(request.path), exc_info=error, extra=about)
    return _error(500, "internal_error", "Foliot failed on this request. Its log says why.")

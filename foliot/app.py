"""The app factory."""

from collections.abc import Iterable
from functools import partial
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask

from foliot.api.base.context import EXTENSION
from foliot.api.base.errors import announce
from foliot.api.mounting import mount_api
from foliot.common import logs
from foliot.common.clock import Clock
from foliot.fairness.owners import current_owner, of_address
from foliot.monitoring.request_ids import with_request_ids
from foliot.monitoring.tracing import switch
from foliot.services import Services
from foliot.settings import Settings
from foliot.startup import Prepared
from foliot.triggers.endpoint import TriggerEndpoint
from foliot.web.addresses import LINKS, belongs_to_api


def create_app(
    settings: Settings, prepared: Prepared, clock: Clock | None = None, own_url: str | None = None
) -> Flask:
    """`own_url` is what links start with, if that is not simply the public URL."""
    logs.configure()
    services = Services(settings, prepared, clock, own_url=own_url, tracing=switch.chosen())
    app = Flask("foliot", static_folder=None)
    app.extensions[EXTENSION] = services
    mount_api(app)
    return serve_from(app, services)


def serve_from(app: Flask, services: Services) -> Flask:
    """Have an app that has the API's routes answer every address with these services."""
    settings = services.settings
    app.extensions[EXTENSION] = services
    api = partial(Flask.wsgi_app, app)
    triggers = TriggerEndpoint(services.receiver, settings, partial(_announce_failed_delivery, app))

    # Deliveries go round Flask: they have replies of their own, and are most of the traffic.
    def route(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        current_owner.set(of_address(path))
        is_api = belongs_to_api(path, listen_only=settings.listen_only)
        if is_api or triggers.yields_to_api(environ["REQUEST_METHOD"], path):
            return api(environ, start_response)
        if path.startswith(LINKS):
            return services.links(environ, start_response)
        return triggers(environ, start_response)

    app.wsgi_app = with_request_ids(route)  # type: ignore[assignment, method-assign]
    return app


def _announce_failed_delivery(app: Flask, environ: WSGIEnvironment, error: Exception) -> None:
    with app.request_context(environ):  # Receivers of the signal expect `flask.request`.
        announce(error)


def services_of(app: Flask) -> Services:
    services: Services = app.extensions[EXTENSION]
    return services

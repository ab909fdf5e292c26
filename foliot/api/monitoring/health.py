"""Whether this server can do its work, and how that is going."""

from flask import Response
from marshmallow import fields

from foliot.api.base.context import reply, services
from foliot.api.base.routes import Routes
from foliot.api.base.schemas import ApiSchema
from foliot.monitoring import metrics

routes = Routes("server", __name__)


class Health(ApiSchema):
    status = fields.Constant("ok", required=True)


@routes.declare("GET", "/health", None, {200: Health}, errors=(503,))
def get_health() -> Response:
    """Check that the server can use its database, and holds its master key."""
    services().store.read(services().vault.confirm)
    services().store.confirm_writable()
    return reply({"status": "ok"})


@routes.declare("GET", "/metrics", None, {200: "text/plain"})
def get_metrics() -> Response:
    """Read counters and queue depths, in Prometheus's text format."""
    return Response(services().metrics.text(), content_type=metrics.CONTENT_TYPE)

"""Where Clerk reports changes to accounts. Mounted only with its signing secret."""

from flask import Response, request

from foliot.api.base.context import no_content, raw_body, services
from foliot.api.base.routes import Routes
from foliot.web.wire import BodyRefused

routes = Routes("clerk", __name__)

PATH = "/webhooks/clerk"


@routes.declare("POST", PATH, None, {204: None}, errors=(500,))
def receive_clerk_event() -> Response:
    """Take an event from Clerk, which proves itself by its Svix signature."""
    from foliot.access.sign_in import clerk  # Other servers are spared its libraries.

    secret = services().settings.clerk_webhook_secret
    assert secret is not None, "or the route would not exist"
    try:
        body = raw_body()
    except BodyRefused as refusal:
        refusal.log(request.remote_addr, request.method, PATH)
        raise clerk.Unverified from None
    clerk.verify_event(secret, body, dict(request.headers))
    clerk.apply_event(services().store, body)
    return no_content()

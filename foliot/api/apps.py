"""Registering, reading and updating apps."""

from typing import Any

from flask import Response
from marshmallow import fields, validate

from foliot.access.app_credentials import create_app, reveal_signing_secret
from foliot.access.permissions import ADMINISTER, LIST_APPS, OWN, VIEW, no_such_app
from foliot.api.context import caller, reply, services
from foliot.api.paging import page_of
from foliot.api.routes import APP, Routes
from foliot.api.schemas import ApiSchema, required_reason, text
from foliot.errors import Invalid
from foliot.jsontext import Json
from foliot.plugin import Refused
from foliot.settings import APP_ID, APP_ID_RULE
from foliot.store import apps
from foliot.store.models import tenants
from foliot.store.transaction import Transaction

routes = Routes("apps", __name__)


class AppSettings(ApiSchema):
    handler_url = text(2000, allow_none=True, data_key="handlerBaseUrl")
    description = text(2000, 0, allow_none=True)


class NewApp(AppSettings):
    name = fields.String(
        required=True, validate=validate.Regexp(APP_ID, error=f"Must be {APP_ID_RULE}.")
    )


class App(ApiSchema):
    id = fields.String(required=True)
    name = fields.String(required=True)
    workspace_id = fields.String(required=True)
    handler_base_url = fields.String(required=True, allow_none=True)
    description = fields.String(required=True, allow_none=True)


class CreatedApp(App):
    api_key = fields.String(required=True)


class Reason(ApiSchema):
    reason = required_reason()


class SigningSecret(ApiSchema):
    signing_secret = fields.String(required=True)


@routes.declare("POST", "/apps", ADMINISTER, {201: CreatedApp}, body=NewApp, errors=(409,))
def register_app(body: dict[str, Any]) -> Response:
    """Register an app. Its API key is shown only here."""
    check_handler_url(body)
    vault = services().vault
    app, api_key = services().store.write(
        lambda tx: create_app(tx, vault, app_id=body["name"], **body)
    )
    return reply(app_view(app) | {"apiKey": api_key}, 201)


@routes.declare("GET", "/apps", LIST_APPS, {200: page_of(App)})
def list_apps() -> Response:
    """List every app, or for an app key its own."""
    own = caller().app_id
    found = services().store.read(lambda tx: [_get(tx, own)] if own else apps.everything(tx))
    return reply({"items": [app_view(app) for app in found], "nextCursor": None})


@routes.declare("GET", APP, VIEW, {200: App})
def get_app(app_id: str) -> Response:
    """Read an app."""
    return reply(app_view(services().store.read(lambda tx: _get(tx, app_id))))


@routes.declare("PATCH", APP, OWN, {200: App}, body=AppSettings)
def update_app(app_id: str, body: dict[str, Any]) -> Response:
    """Change an app's handler URL or description."""
    check_handler_url(body)

    def update(tx: Transaction) -> tenants.App:
        if body:
            apps.update(tx, app_id, **body)
        return _get(tx, app_id)

    return reply(app_view(services().store.write(update)))


@routes.declare("POST", f"{APP}/signing-secret/reveal", OWN, {200: SigningSecret}, body=Reason)
def reveal_secret(app_id: str, body: dict[str, Any]) -> Response:
    """Show the secret that pushes are signed with, and record who asked."""
    vault, actor = services().vault, caller().actor
    secret = services().store.write(
        lambda tx: reveal_signing_secret(tx, vault, app_id, actor, body["reason"])
    )
    return reply({"signingSecret": secret})


def check_handler_url(body: dict[str, Any]) -> None:
    try:
        if body.get("handler_url") is not None:
            services().guard.check_url(
                body["handler_url"], trusted=caller().kind == "operator_token"
            )
    except Refused as refusal:
        raise Invalid.field("handlerBaseUrl", str(refusal)) from None


def app_view(app: tenants.App) -> dict[str, Json]:
    return {
        "id": app.id,
        "name": app.name,
        "workspaceId": app.workspace_id,
        "handlerBaseUrl": app.handler_url,
        "description": app.description,
    }


def _get(tx: Transaction, app_id: str) -> tenants.App:
    app = apps.get(tx, app_id)
    if app is None:
        raise no_such_app()
    return app

"""Registering, reading and updating apps."""

import re
from typing import Any

from flask import Response
from marshmallow import fields, validate

from foliot.access.permissions import (
    ADD_APPS,
    ADMINISTER,
    LIST_APPS,
    OWN,
    VIEW_SETTINGS,
    Role,
    role_in_workspace,
    role_with_app,
)
from foliot.access.secrets.app_credentials import create_app, find_app, rollover_end
from foliot.api.base.context import caller, caller_role, reply, services
from foliot.api.base.paging import page_of
from foliot.api.base.routes import APP, WORKSPACE, Routes
from foliot.api.base.schemas import ApiSchema, DisplayName, Time, text
from foliot.common.clock import format_optional_time
from foliot.common.jsontext import Json
from foliot.errors import Invalid
from foliot.plugin import Refused
from foliot.settings import APP_ID, APP_ID_RULE
from foliot.store.db.transaction import Transaction
from foliot.store.models import tenants
from foliot.store.tenants import apps
from foliot.store.tenants.listing import new_id

routes = Routes("apps", __name__)


class AppSettings(ApiSchema):
    handler_url = text(2000, allow_none=True, data_key="handlerBaseUrl")
    description = text(2000, 0, allow_none=True)


class NewApp(AppSettings):
    name = fields.String(
        required=True, validate=validate.Regexp(APP_ID, error=f"Must be {APP_ID_RULE}.")
    )


class NewWorkspaceApp(AppSettings):
    name = DisplayName(required=True)


class App(ApiSchema):
    id = fields.String(required=True)
    name = fields.String(required=True)
    workspace_id = fields.String(required=True)
    handler_base_url = fields.String(required=True, allow_none=True)
    description = fields.String(required=True, allow_none=True)


class AppDetails(App):
    rollover_ends_at = Time(required=True, allow_none=True)
    api_key_by = fields.String(required=True, allow_none=True)


class CreatedApp(App):
    api_key = fields.String(required=True)


@routes.declare("POST", "/apps", ADMINISTER, {201: CreatedApp}, body=NewApp, errors=(409,))
def register_app(body: dict[str, Any]) -> Response:
    """Register an app. Its API key is shown only here."""
    check_handler_url(body)
    vault, actor = services().vault, caller().actor
    app, api_key = services().store.write(
        lambda tx: create_app(tx, vault, app_id=body["name"], actor=actor, **body)
    )
    return _created(app, api_key)


@routes.declare(
    "POST", f"{WORKSPACE}/apps", ADD_APPS, {201: CreatedApp}, body=NewWorkspaceApp, errors=(409,)
)
def register_workspace_app(workspace_id: str, body: dict[str, Any]) -> Response:
    """Register an app in a workspace, under a generated id. Its API key is shown only here."""
    check_handler_url(body)
    vault, by = services().vault, caller()

    def create(tx: Transaction) -> tuple[tenants.App, str]:
        role_in_workspace(tx, by, ADD_APPS, workspace_id)
        return create_app(
            tx, vault, app_id=new_id("app"), workspace_id=workspace_id, actor=by.actor, **body
        )

    return _created(*services().store.write(create))


@routes.declare("GET", "/apps", LIST_APPS, {200: page_of(App)})
def list_apps() -> Response:
    """List every app, or for an app key its own."""
    own = caller().app_id
    found = services().store.read(lambda tx: [find_app(tx, own)] if own else apps.everything(tx))
    return reply({"items": [app_view(app, caller_role()) for app in found], "nextCursor": None})


@routes.declare("GET", APP, VIEW_SETTINGS, {200: AppDetails})
def get_app(app_id: str) -> Response:
    """Read an app."""
    app, now = services().store.read(lambda tx: (find_app(tx, app_id), tx.now))
    details = {
        "rolloverEndsAt": format_optional_time(rollover_end(app, now)),
        "apiKeyBy": app.api_key_by if caller_role() == Role.OWNER else None,
    }
    return reply(app_view(app, caller_role()) | details)


@routes.declare("PATCH", APP, OWN, {200: App}, body=AppSettings)
def update_app(app_id: str, body: dict[str, Any]) -> Response:
    """Change an app's handler URL or description."""
    check_handler_url(body)
    by = caller()

    def update(tx: Transaction) -> tenants.App:
        role_with_app(tx, by, OWN, app_id)
        if body:
            apps.update(tx, app_id, **body)
        return find_app(tx, app_id)

    return reply(app_view(services().store.write(update), Role.OWNER))


def check_handler_url(body: dict[str, Any]) -> None:
    try:
        if body.get("handler_url") is not None:
            services().guard.check_url(
                body["handler_url"], trusted=caller().kind == "operator_token"
            )
    except Refused as refusal:
        raise Invalid.field("handlerBaseUrl", str(refusal)) from None


def app_view(app: tenants.App, seen_by: Role) -> dict[str, Json]:
    url = app.handler_url
    return {
        "id": app.id,
        "name": app.name,
        "workspaceId": app.workspace_id,
        "handlerBaseUrl": _without_credentials(url) if url and seen_by < Role.OWNER else url,
        "description": app.description,
    }


def _created(app: tenants.App, api_key: str) -> Response:
    return reply(app_view(app, Role.OWNER) | {"apiKey": api_key}, 201)


def _without_credentials(url: str) -> str:
    """Handlers take credentials before the host, and as keys in the query."""
    return re.sub(r"(?s)([?#]).+", r"\1***", re.sub(r"^([^/]*//)[^/?#]*@", r"\1***@", url))

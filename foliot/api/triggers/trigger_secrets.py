"""Setting, listing and deleting trigger secrets. No route shows a value."""

from typing import Any

from flask import Response
from marshmallow import fields

from foliot.access.permissions import OPERATE
from foliot.api.base.context import caller, no_content, services
from foliot.api.base.paging import Page, PageQuery, page_of
from foliot.api.base.routes import APP, Routes
from foliot.api.base.schemas import ApiSchema, Time, optional_reason, text, whole_number
from foliot.common.clock import DAY, SECOND, format_time
from foliot.common.jsontext import Json
from foliot.errors import Invalid
from foliot.store.db.transaction import Transaction
from foliot.store.models.triggers import TriggerSecret as Row
from foliot.store.triggers import hooks, trigger_secrets
from foliot.triggers.secrets import delete_secret, set_secret
from foliot.workflows.loading.checks.trigger import SECRET_NAME

routes = Routes("trigger_secrets", __name__)

SECRETS = f"{APP}/trigger-secrets"
SECRET = f"{SECRETS}/<name>"


class SecretDeletion(ApiSchema):
    reason = optional_reason()


class SecretValue(SecretDeletion):
    value = text(8192, required=True)
    rollover_seconds = whole_number(0, 30 * DAY // SECOND, load_default=0)


class TriggerSecret(ApiSchema):
    name = fields.String(required=True)
    updated_at = Time(required=True)
    updated_by = fields.String(required=True)
    rollover_ends_at = Time(required=True, allow_none=True)
    used_by = fields.List(fields.String(), required=True)


@routes.declare("GET", SECRETS, OPERATE, {200: page_of(TriggerSecret)}, query=PageQuery)
def list_trigger_secrets(app_id: str, query: dict[str, Any]) -> Response:
    """List the names of an app's trigger secrets, and the workflows that use each."""
    page = Page.asked_for(query)

    def read(tx: Transaction) -> list[dict[str, Json]]:
        rows = trigger_secrets.page(tx, app_id, after=page.position or "", limit=page.fetch)
        return [_view(tx, app_id, row) for row in rows]

    found = services().store.read(read)
    return page.reply(found, lambda secret: secret["name"], found)


@routes.declare("PUT", SECRET, OPERATE, {204: None}, body=SecretValue)
def set_trigger_secret(app_id: str, name: str, body: dict[str, Any]) -> Response:
    """Set a trigger secret. The value that it replaces still verifies for rolloverSeconds."""
    if not SECRET_NAME.fullmatch(name):
        raise Invalid.field(
            "name", "must be 1 to 128 of A-Z, a-z, 0-9 and '_', and not start with a digit"
        )
    shared, actor = services(), caller().actor
    shared.receiver.hooks.check_value(app_id, name, body["value"])
    shared.store.write(
        lambda tx: set_secret(
            tx,
            shared.vault,
            app_id,
            name,
            body["value"],
            rollover_ms=body["rollover_seconds"] * SECOND,
            actor=actor,
            reason=body["reason"],
        )
    )
    shared.receiver.secrets.forget(app_id)
    return no_content()


@routes.declare("DELETE", SECRET, OPERATE, {204: None}, body=SecretDeletion)
def delete_trigger_secret(app_id: str, name: str, body: dict[str, Any]) -> Response:
    """Delete a trigger secret. Workflows that name it refuse deliveries until it is set again."""
    actor = caller().actor
    services().store.write(lambda tx: delete_secret(tx, app_id, name, actor, body["reason"]))
    return no_content()


def _view(tx: Transaction, app_id: str, row: Row) -> dict[str, Json]:
    ends_at = row.rollover_ends_at or 0
    return {
        "name": row.name,
        "updatedAt": format_time(row.updated_at),
        "updatedBy": row.updated_by,
        "rolloverEndsAt": format_time(ends_at) if ends_at > tx.now else None,
        "usedBy": [hook.workflow for hook in hooks.using_secret(tx, app_id, row.name)],
    }

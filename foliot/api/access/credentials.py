"""An app's API key and signing secret, and the history of what was done with them."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

from flask import Response
from marshmallow import fields

from foliot.access import actors
from foliot.access.permissions import GOVERN, OWN, role_with_app
from foliot.access.secrets import app_credentials
from foliot.access.secrets.scoped_keys import CREATED, DELETED
from foliot.api.access.scoped_keys import Key, key_view
from foliot.api.base.context import caller, reply, services
from foliot.api.base.paging import Page, PageQuery, page_of
from foliot.api.base.routes import APP, Routes
from foliot.api.base.schemas import ApiSchema, Time, choice, required_reason, whole_number
from foliot.common.clock import DAY, SECOND, format_time
from foliot.common.jsontext import Json
from foliot.store.db.transaction import Transaction
from foliot.store.models import tenants
from foliot.store.tenants import apps, scoped_keys

T = TypeVar("T")

routes = Routes("credentials", __name__)


class Reason(ApiSchema):
    reason = required_reason()


class SecretRotation(Reason):
    rollover_seconds = whole_number(0, 365 * DAY // SECOND, load_default=DAY // SECOND)


class ApiKey(ApiSchema):
    api_key = fields.String(required=True)


class SigningSecret(ApiSchema):
    signing_secret = fields.String(required=True)


class Rollover(ApiSchema):
    rollover_ends_at = Time(required=True)


class AuditEntry(ApiSchema):
    action = fields.String(required=True)
    subject = fields.String(required=True, allow_none=True)
    actor = fields.String(required=True)
    actor_name = fields.String(required=True)
    actor_kind = choice(get_args(actors.ActorKind), required=True)
    reason = fields.String(required=True, allow_none=True)
    at = Time(required=True)
    key = fields.Nested(Key, required=True, allow_none=True)


@routes.declare("POST", f"{APP}/api-key/rotate", GOVERN, {200: ApiKey}, body=Reason)
def rotate_api_key(app_id: str, body: dict[str, Any]) -> Response:
    """Replace an app's API key at once. The new one is shown only here."""
    actor = caller().actor
    key = _recorded(
        app_id, "api_key.rotate", body, lambda tx: app_credentials.rotate_api_key(tx, app_id, actor)
    )
    return reply({"apiKey": key})


@routes.declare("POST", f"{APP}/signing-secret/reveal", OWN, {200: SigningSecret}, body=Reason)
def reveal_signing_secret(app_id: str, body: dict[str, Any]) -> Response:
    """Show the secret that pushes are signed with, and record who asked."""
    vault = services().vault
    secret = _recorded(
        app_id,
        "signing_secret.reveal",
        body,
        lambda tx: app_credentials.read_signing_secret(tx, vault, app_id),
    )
    return reply({"signingSecret": secret})


@routes.declare("POST", f"{APP}/signing-secret/rotate", OWN, {200: Rollover}, body=SecretRotation)
def rotate_signing_secret(app_id: str, body: dict[str, Any]) -> Response:
    """Make a new signing secret. Until the rollover ends, the old one signs too."""
    vault, rollover_ms = services().vault, body["rollover_seconds"] * SECOND
    ends_at = _recorded(
        app_id,
        "signing_secret.rotate",
        body,
        lambda tx: app_credentials.rotate_signing_secret(tx, vault, app_id, rollover_ms),
    )
    return reply({"rolloverEndsAt": format_time(ends_at)})


@routes.declare("GET", f"{APP}/audit", OWN, {200: page_of(AuditEntry)}, query=PageQuery)
def list_credential_history(app_id: str, query: dict[str, Any]) -> Response:
    """List what was done with an app's credentials, newest first."""
    page = Page.asked_for(query)

    def read(tx: Transaction) -> tuple[list[tenants.AuditEntry], list[dict[str, Json]]]:
        entries = apps.audit_page(tx, app_id, page.position, page.fetch)
        labels = actors.labels(tx, {entry.actor for entry in entries})
        key_ids = {e.subject for e in entries if e.subject and e.action in (CREATED, DELETED)}
        keys = scoped_keys.with_ids(tx, app_id, key_ids)
        return entries, [_view(e, labels[e.actor], keys.get(e.subject or "")) for e in entries]

    entries, views = services().store.read(read)
    return page.reply(entries, lambda entry: entry.id, views)


def _recorded(app_id: str, action: str, body: dict[str, Any], act: Callable[[Transaction], T]) -> T:
    """The result is seen only once its record is committed."""
    by = caller()

    def operation(tx: Transaction) -> T:
        # The body may have taken seconds to arrive since the caller was let in.
        role_with_app(tx, by, OWN, app_id)
        result = act(tx)
        apps.audit(tx, app_id, action, by.actor, body["reason"])
        return result

    return services().store.write(operation)


def _view(entry: tenants.AuditEntry, label: str, key: tenants.ScopedKey | None) -> dict[str, Json]:
    return {
        "action": entry.action,
        "subject": entry.subject,
        "actor": entry.actor,
        "actorName": label,
        "actorKind": actors.kind(entry.actor),
        "reason": entry.reason,
        "at": format_time(entry.at),
        "key": key_view(key) if key else None,
    }

"""Making an app, and its two secrets: the API key is kept as a hash, the signing secret sealed."""

import base64
import secrets
import unicodedata

from foliot.access.callers import API_KEY_PREFIX, hash_credential
from foliot.access.permissions import no_such_app
from foliot.access.secrets.vault import Vault
from foliot.common.logs import quoted
from foliot.errors import Conflict
from foliot.store.db.text import digest
from foliot.store.db.transaction import Transaction
from foliot.store.models.tenants import DEFAULT_WORKSPACE, App
from foliot.store.tenants import apps


def _purpose(app_id: str) -> str:
    return f"signing secret of {app_id}"


def new_api_key() -> str:
    return API_KEY_PREFIX + secrets.token_urlsafe(32)


def new_signing_secret(tx: Transaction, vault: Vault, app_id: str) -> str:
    """Already sealed."""
    secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    return vault.seal(tx, secret, _purpose(app_id))


def open_signing_secret(vault: Vault, app_id: str, sealed: str) -> str:
    return vault.open(sealed, _purpose(app_id))


def create_app(
    tx: Transaction,
    vault: Vault,
    *,
    app_id: str,
    name: str,
    workspace_id: str = DEFAULT_WORKSPACE,
    handler_url: str | None = None,
    description: str | None = None,
    actor: str | None = None,
) -> tuple[App, str]:
    """Returns the app and its API key, which is not kept."""
    # First, so that every writer takes the master key's lock before a workspace's.
    signing_secret = new_signing_secret(tx, vault, app_id)
    tx.lock(f"apps of {workspace_id}")
    name_digest = digest(unicodedata.normalize("NFD", name).casefold())
    if tx.get(App, App.workspace == workspace_id, App.name_digest == name_digest):
        raise Conflict(f"There is already an app named {quoted(name)}.", code="app_exists")
    api_key = new_api_key()
    app = tx.create(
        App,
        id=app_id,
        workspace=workspace_id,
        name=name,
        name_digest=name_digest,
        description=description,
        handler_url=handler_url,
        api_key_hash=hash_credential(api_key),
        api_key_by=actor,
        signing_secret=signing_secret,
        created_at=tx.now,
    )
    return app, api_key


def find_app(tx: Transaction, app_id: str) -> App:
    app = apps.get(tx, app_id)
    if app is None:
        raise no_such_app()
    return app


def rotate_api_key(tx: Transaction, app_id: str, actor: str) -> str:
    api_key = new_api_key()
    apps.update(tx, app_id, api_key_hash=hash_credential(api_key), api_key_by=actor)
    return api_key


def read_signing_secret(tx: Transaction, vault: Vault, app_id: str) -> str:
    return open_signing_secret(vault, app_id, find_app(tx, app_id).signing_secret)


def rollover_end(app: App, now: int) -> int | None:
    """While the previous signing secret still signs."""
    ends_at: int | None = app.rollover_ends_at
    return ends_at if app.previous_signing_secret and ends_at and ends_at > now else None


def rotate_signing_secret(tx: Transaction, vault: Vault, app_id: str, rollover_ms: int) -> int:
    """Returns when the old secret stops signing. One older still stops now."""
    ends_at = tx.now + rollover_ms
    apps.update(
        tx,
        app_id,
        signing_secret=new_signing_secret(tx, vault, app_id),
        previous_signing_secret=App.signing_secret if rollover_ms else None,
        rollover_ends_at=ends_at,
    )
    return ends_at

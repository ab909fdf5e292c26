"""Clerk's webhook events. None of them gives anyone access, or a role."""

import logging
from collections.abc import Mapping

from foliot.access.sign_in import accounts
from foliot.access.sign_in.clerk_api import Account, is_clerk_id
from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.errors import RequestError
from foliot.store.db.database import Store

log = logging.getLogger(__name__)


class Unverified(RequestError):
    """The same whatever was wrong, so that it teaches a forger nothing."""

    def __init__(self) -> None:
        super().__init__("The delivery could not be verified.", code="invalid_signature")


class UnreadableDeletion(RequestError):
    status = 500
    code = "unreadable_event"


def verify(secret: bytes, body: bytes, headers: Mapping[str, str]) -> None:
    # svix costs a process half a second and 37 MB, so only one that gets an event pays.
    from svix.webhooks import Webhook, WebhookVerificationError

    try:
        Webhook(secret).verify(body, dict(headers))
    except WebhookVerificationError as error:
        log.warning("Clerk webhook: refused a delivery: %s", error)
        raise Unverified from None


def apply(store: Store, verified_body: bytes) -> None:
    event = _parse(verified_body)
    kind, data = event.get("type"), event.get("data")
    if kind == "user.updated":
        if account := _account(data):
            store.write(lambda tx: accounts.refresh(tx, account))
        else:
            log.warning("Clerk webhook: ignored a user.updated event that cannot be read")
    elif kind == "user.deleted" or (kind is None and b"user.deleted" in verified_body):
        clerk_id = data.get("id", "") if kind and isinstance(data, dict) else ""
        if not is_clerk_id(clerk_id):
            log.error("Clerk webhook: a user.deleted event cannot be read, so nobody was removed")
            raise UnreadableDeletion("The event does not say which account was deleted.")
        store.write(lambda tx: accounts.delete(tx, clerk_id))


def _account(user: Json) -> Account | None:
    """A value that no database can hold spoils the event only in a field that would be stored."""
    try:
        if account := Account.read(user):
            jsontext.dump_checked([account.name, account.verified_addresses[:1]])
    except (jsontext.InvalidJson, OverflowError):  # The second is an infinite `updated_at`.
        return None
    return account


def _parse(body: bytes) -> dict[str, Json]:
    try:
        event = jsontext.parse_event(body)
    except jsontext.InvalidJson as error:
        log.warning("Clerk webhook: an event is not JSON: %s", error)
        return {}
    return event if isinstance(event, dict) else {}

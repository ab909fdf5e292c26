"""Playing a webhook's sender."""

import base64
import json
import os
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from foliot.extensions.trigger_auth import Verifier, key_owner, key_pair_for, secret_names
from foliot.plugin import AuthMode, Headers, KeyPair, TryLater
from foliot.plugin_kit import make_delivery
from foliot.testing.runs import Run
from foliot.testing.server import ORIGIN
from foliot.triggers.mounts import Mount
from foliot.workflows.model.trigger import Trigger

_JSON = "application/json"
_FORM = "application/x-www-form-urlencoded"


@dataclass(frozen=True)
class Delivered:
    status: int
    reply: Any
    """The body that the sender got: JSON values, or else text."""
    _run: Run | None
    outcome: str | None = None
    """What the workflow made of it, as the delivery log says."""
    reason: str | None = None

    @property
    def run(self) -> Run:
        """The run that it started, or the only one that it reached. Else this fails the test."""
        __tracebackhide__ = True
        if self._run is None:
            why = f" ({self.reason})" if self.reason else ""
            raise AssertionError(f"The delivery started no run: {self.status} {self.reply}{why}")
        return self._run


class Senders:
    """Makes up their secrets and keys, and signs with them."""

    def __init__(self) -> None:
        self._secrets: dict[str, str] = {}
        self._pairs: dict[str, KeyPair] = {}
        self._documents: dict[str, bytes] = {}

    def secrets_for(self, trigger: Trigger, mode: AuthMode) -> dict[str, str]:
        """By name. Triggers that name the same secret get the same value."""
        names = secret_names(trigger.auth_options).values()
        # In the form of Standard Webhooks, which every built-in mode without a key pair accepts.
        made_up = {name: f"whsec_{base64.b64encode(os.urandom(24)).decode()}" for name in names}
        self._secrets = made_up | self._secrets
        owner = key_owner(trigger)
        if pair := self._pairs.get(owner) or key_pair_for(mode, trigger.auth_options):
            self._pairs[owner] = pair
            self._documents |= pair.documents
        return {**self._secrets, **(pair.secrets if pair else {})}

    def fetch(self, url: str, *, max_age_seconds: float = 300, trusted: bool) -> bytes:
        """A test has no network."""
        if url not in self._documents:
            raise TryLater("the auth mode's make_key_pair() gives no document for the URL")
        return self._documents[url]

    def signed(
        self, mount: Mount, payload: Any, headers: Mapping[str, str]
    ) -> tuple[Headers, bytes]:
        assert isinstance(mount.verifier, Verifier)
        given, types = Headers(headers), mount.verifier.mode.media_types
        media_type = given.get("content-type") or (_JSON if _JSON in types else min(types))
        if isinstance(payload, bytes):
            body = payload
        else:
            body = (urlencode(payload) if media_type == _FORM else json.dumps(payload)).encode()
        triggers = (version.workflow.trigger for version in mount.versions)
        sources = (each.dedup.id_from.segments for each in triggers if each and each.dedup)
        event_ids = {path[1]: str(uuid.uuid4()) for path in sources if path[0] == "headers"}
        delivery = make_delivery(
            body, {**event_ids, **given}, url=ORIGIN + mount.address, content_type=media_type
        )
        pair = self._pairs.get(key_owner(mount.trigger))
        proof = Headers(mount.verifier.sign(delivery, pair.private_key if pair else None))
        return Headers({**delivery.headers, **proof, **given}), body

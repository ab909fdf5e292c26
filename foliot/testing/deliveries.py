"""Playing a webhook's sender."""

import json
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from foliot.extensions.trigger_auth import Verifier
from foliot.plugin import Headers
from foliot.plugin_kit import make_delivery
from foliot.testing.runs import Run
from foliot.testing.server import ORIGIN
from foliot.triggers.mounts import Mount

_JSON = "application/json"
_FORM = "application/x-www-form-urlencoded"


@dataclass(frozen=True)
class Delivered:
    status: int
    reply: Any
    """The body that the sender got: JSON values, or else text."""
    _run: Run | None

    @property
    def run(self) -> Run:
        """Fails the test if the delivery started none."""
        __tracebackhide__ = True
        if self._run is None:
            raise AssertionError(f"The delivery started no run: {self.status} {self.reply}")
        return self._run


def signed(mount: Mount, payload: Any, headers: Mapping[str, str]) -> tuple[Headers, bytes]:
    assert isinstance(mount.verifier, Verifier)
    given, media_types = Headers(headers), mount.verifier.mode.media_types
    media_type = given.get("content-type") or (_JSON if _JSON in media_types else min(media_types))
    if isinstance(payload, bytes):
        body = payload
    else:
        body = (urlencode(payload) if media_type == _FORM else json.dumps(payload)).encode()
    dedup = mount.trigger.dedup
    source, *names = dedup.id_from.segments if dedup else ("",)
    event_id = {names[0]: str(uuid.uuid4())} if source == "headers" else {}
    delivery = make_delivery(
        body, {**event_id, **given}, url=ORIGIN + mount.address, content_type=media_type
    )
    return Headers({**delivery.headers, **Headers(mount.verifier.sign(delivery)), **given}), body

"""The headers of a push, with its signature."""

import hmac
from base64 import b64decode, b64encode
from collections.abc import Callable
from functools import lru_cache

from foliot.common import traces
from foliot.common.clock import SECOND, system_clock
from foliot.engine.outlet import Push

OpenSecret = Callable[[str, str], str]
"""From an app's id and its sealed signing secret to the secret."""


class Signer:
    """As Standard Webhooks has it. Its library sets the key up anew, at three times the cost."""

    def __init__(self, open_secret: OpenSecret) -> None:
        @lru_cache(4096)
        def keyed(app_id: str, sealed: str) -> hmac.HMAC:
            key = b64decode(open_secret(app_id, sealed).removeprefix("whsec_"))
            return hmac.new(key, digestmod="sha256")

        self._keyed = keyed

    def headers(self, push: Push, body: bytes) -> dict[str, str]:
        handler, now = push.handler, system_clock()
        moment = str(now // SECOND)
        signature = self._sign(push, handler.secret, moment, body)
        if handler.previous_secret and now < (handler.rollover_ends_at or 0):
            signature += f" {self._sign(push, handler.previous_secret, moment, body)}"
        headers = {
            "content-type": "application/json",
            "webhook-id": push.task_id,
            "webhook-timestamp": moment,
            "webhook-signature": signature,
        }
        if push.task.traceparent:
            headers[traces.HEADER] = push.task.traceparent
        return headers

    def _sign(self, push: Push, sealed: str, moment: str, body: bytes) -> str:
        mac = self._keyed(push.owner.app, sealed).copy()
        mac.update(f"{push.task_id}.{moment}.".encode())
        mac.update(body)
        return f"v1,{b64encode(mac.digest()).decode()}"

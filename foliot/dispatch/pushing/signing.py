"""The headers of a push, with its signature."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache

from standardwebhooks import Webhook

from foliot.common import traces
from foliot.common.clock import SECOND, system_clock
from foliot.engine.outlet import Push

OpenSecret = Callable[[str, str], str]
"""From an app's id and its sealed signing secret to the secret."""


class Signer:
    def __init__(self, open_secret: OpenSecret) -> None:
        self._signer = lru_cache(4096)(lambda app_id, sealed: Webhook(open_secret(app_id, sealed)))

    def headers(self, push: Push, body: bytes) -> dict[str, str]:
        handler, now = push.handler, system_clock()
        sealed = [handler.secret]
        if handler.previous_secret and now < (handler.rollover_ends_at or 0):
            sealed.append(handler.previous_secret)
        moment = datetime.fromtimestamp(now // SECOND, UTC)
        return {
            "content-type": "application/json",
            "webhook-id": push.task_id,
            "webhook-timestamp": str(now // SECOND),
            "webhook-signature": " ".join(
                self._signer(push.owner.app, secret).sign(push.task_id, moment, body)
                for secret in sealed
            ),
        } | ({traces.HEADER: push.task.traceparent} if push.task.traceparent else {})

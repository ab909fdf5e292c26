"""The WSGI side of trigger addresses: the ordered checks up to and including the body."""

import logging
import re
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from functools import lru_cache
from urllib.parse import parse_qsl
from wsgiref.types import StartResponse, WSGIEnvironment

from foliot.common import counters
from foliot.common.logs import quoted
from foliot.errors import Unavailable
from foliot.plugin import Delivery, Fetch, Headers, Reply
from foliot.settings import Settings
from foliot.triggers.mounts import Mount
from foliot.triggers.receiver import Receiver
from foliot.triggers.slots import Slots
from foliot.web import wire
from foliot.web.addresses import ALL_DELIVERIES

_UNAVAILABLE = Reply.json({"error": "unavailable", "status": "rejected"}, 503)
_SCHEME_AND_HOST = re.compile(r"\A[^/]*://[^/?]*")

log = logging.getLogger(__name__)


class TriggerEndpoint:
    def __init__(
        self,
        receiver: Receiver,
        settings: Settings,
        on_failure: Callable[[WSGIEnvironment, Exception], None] | None = None,
    ) -> None:
        self._on_failure = on_failure
        self._receiver = receiver
        self._settings = settings
        self._slots = Slots(settings.max_concurrent)

    def yields_to_api(self, method: str, path: str) -> bool:
        """For the one address that the API and a workflow file can both have."""
        if path != ALL_DELIVERIES or self._settings.listen_only:
            return False
        mount = self._receiver.find(path)
        return method in ("GET", "HEAD") and (mount is None or method not in mount.methods)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        method, path = environ["REQUEST_METHOD"], environ.get("PATH_INFO", "")
        mount = None
        try:
            if path.isascii() and path.isprintable():
                mount = self._receiver.find(path)
            if method not in _methods(mount):
                raise wire.Refusal(405, "method_not_allowed", "Deliveries are sent with POST.")
            if mount is None:
                raise wire.Refusal(403, "forbidden", "No workflow is mounted at this address.")
            reply = self._deliver(mount, environ)
        except wire.Refusal as refusal:
            wire.close_connection(environ)
            refusal.log(environ.get("REMOTE_ADDR"), method, path)
            reply = refusal.reply
            outcome = "unavailable" if reply.status == 503 else "rejected"
            counters.DELIVERIES.add("unmounted" if mount is None else outcome)
        except Unavailable as error:
            log.warning("webhook: refused 503 unavailable for %s: %s", quoted(path), error)
            reply = _UNAVAILABLE
            counters.DELIVERIES.add("unavailable")
        except Exception as error:
            if self._on_failure:
                self._on_failure(environ, error)
            log.exception("webhook: failed to handle %s %s", method, quoted(path))
            reply = wire.INTERNAL_ERROR
            counters.DELIVERIES.add("error")

        headers = []
        if reply.status == 405:
            headers.append(("Allow", ", ".join(_methods(mount))))
        elif reply.status == 503:
            headers.append(("Retry-After", "1"))
        body = wire.send_reply(start_response, reply, headers)
        return [] if method == "HEAD" else body

    def _deliver(self, mount: Mount, environ: WSGIEnvironment) -> Reply:
        settings, share = self._settings, mount.share
        if not self._slots.take(share):
            reason = "Too many deliveries are being handled at once (--max-concurrent)."
            self._receiver.note_refusal(mount, reason)
            raise wire.Refusal(503, "busy", reason, status="rejected")
        try:
            body = wire.read_body(environ, settings.max_body_bytes, settings.body_timeout_ms)
            delivery = _delivery(environ, body, settings, self._receiver.fetch_for(mount))
            return self._receiver.receive(mount, delivery)
        except wire.BodyRefused as refusal:
            self._receiver.note_refusal(mount, refusal.reason)
            raise
        finally:
            self._slots.give_back(share)


def _methods(mount: Mount | None) -> Collection[str]:
    return ("POST",) if mount is None else mount.methods


def _delivery(environ: WSGIEnvironment, body: bytes, settings: Settings, fetch: Fetch) -> Delivery:
    headers = dict(zip(map(_header_at, environ), environ.values(), strict=True))
    del headers[""]
    host = environ.get("HTTP_HOST") or f"{environ['SERVER_NAME']}:{environ['SERVER_PORT']}"
    public_origin = settings.public_origin(environ.get("SCRIPT_NAME", ""))
    origin = public_origin or f"{environ['wsgi.url_scheme']}://{host}"
    query = environ.get("QUERY_STRING")
    return Delivery(
        method=environ["REQUEST_METHOD"],
        # Some senders sign the URL, so its escapes must stay as they were sent.
        url=origin + _SCHEME_AND_HOST.sub("", environ["RAW_URI"]),
        query=dict(parse_qsl(query, keep_blank_values=True)) if query else {},
        headers=Headers(headers),
        body=body,
        received_at=datetime.now(UTC),
        fetch=fetch,
    )


@lru_cache(maxsize=256)
def _header_at(key: str) -> str:
    """The name of the header that a key of the WSGI environment stands for, or else empty."""
    is_header = key.startswith(("HTTP_", "CONTENT_"))
    return key.removeprefix("HTTP_").replace("_", "-") if is_header else ""

"""An id for each request, in its reply and on the lines logged while it is handled."""

import random
import re
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from foliot.common import logs

HEADER = "X-Request-Id"

_HARMLESS = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:=-]{0,127}")
# Each of these is the same byte for byte, whatever the reason, so that it gives nothing away.
_UNIFORM = ("401", "403", "404")
_UNIFORM_AT = {"/webhooks/clerk": ("400", *_UNIFORM)}


def with_request_ids(app: WSGIApplication) -> WSGIApplication:
    def call(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        request_id = environ.get("HTTP_X_REQUEST_ID")
        if not request_id or not _HARMLESS.fullmatch(request_id):
            request_id = f"{random.getrandbits(64):016x}"  # No secret, so it needs no system call.

        def start(status: str, headers: Any, exc_info: Any = None) -> Any:
            if not status.startswith(_UNIFORM_AT.get(environ.get("PATH_INFO", ""), _UNIFORM)):
                headers.append((HEADER, request_id))
            return start_response(status, headers, exc_info)

        previous = logs.request_id.set(request_id)
        try:
            return app(environ, start)
        finally:
            logs.request_id.reset(previous)

    return call

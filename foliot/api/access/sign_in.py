"""The addresses that take a browser to its provider and back, and sign it out.

They are a part of the console rather than routes of the API, and take no bearer token.
"""

import hmac
import logging
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from flask import Response, request
from werkzeug.exceptions import MethodNotAllowed

from foliot.access.secrets.vault import CannotOpen, decrypt, encrypt
from foliot.access.sign_in.attempts import ATTEMPT_LASTS, SESSION_LASTS, Attempt, SignInFailed
from foliot.api.access import cookies
from foliot.api.base.context import no_content, services
from foliot.common import jsontext
from foliot.errors import Invalid
from foliot.web.addresses import CONSOLE, SIGN_IN, SIGN_IN_CALLBACK, SIGN_OUT

if TYPE_CHECKING:
    from foliot.access.sign_in.oidc import Oidc

log = logging.getLogger(__name__)

MAX_RETURN_LENGTH = 1000
_PURPOSE = "sign-in attempt"
# A browser reads a backslash as a slash, and %2e as a dot.
_LEAVES_THE_FOLDER = re.compile(r"\\|/(\.|%2e){1,2}(/|$)", re.IGNORECASE)


def serve_sign_in() -> Response | None:
    """None for any other address."""
    issuer = services().settings.oidc_issuer
    if issuer is None or request.path not in _VIEWS:
        return None
    method, view = _VIEWS[request.path]
    if request.method != method:
        raise MethodNotAllowed([method])
    try:
        return view(cast("Oidc", services().callers.ways[issuer]))
    except SignInFailed as failure:
        log.warning("a sign-in failed: %s", failure)
        return _redirect(f"{_console_url()}?signInFailed={failure.cause}")


def _begin(oidc: "Oidc") -> Response:
    callback_url = cookies.own_origin() + request.script_root + SIGN_IN_CALLBACK
    attempt = Attempt.new(callback_url, _return_url(), services().store.read(lambda tx: tx.now))
    response = _redirect(oidc.authorization_url(attempt))
    key = services().vault.derived_key(_PURPOSE)
    sealed = encrypt(key, jsontext.dump(list(attempt)).encode(), oidc.issuer)
    cookies.ATTEMPT.write(response, sealed, ATTEMPT_LASTS)
    return response


def _finish(oidc: "Oidc") -> Response:
    key = services().vault.derived_key(_PURPOSE)
    try:
        attempt = Attempt(*jsontext.parse(decrypt(key, cookies.ATTEMPT.read() or "", oidc.issuer)))
    except CannotOpen:
        raise SignInFailed("stale", "the browser has no cookie from its beginning") from None
    if not hmac.compare_digest(request.args.get("state", "").encode(), attempt.state.encode()):
        raise SignInFailed("stale", "the answer's state is not that of this browser's last sign-in")
    session = oidc.finish(attempt, request.args)
    if replaced := cookies.SESSION.read():
        oidc.sign_out(replaced)
    response = _redirect(attempt.return_url)
    cookies.SESSION.write(response, session, SESSION_LASTS)
    cookies.ATTEMPT.clear(response)
    return response


def _sign_out(oidc: "Oidc") -> Response:
    cookies.require_own_page()
    if session := cookies.SESSION.read():
        oidc.sign_out(session)
    response = no_content()
    cookies.SESSION.clear(response)
    return response


_VIEWS: dict[str, tuple[str, Callable[["Oidc"], Response]]] = {
    SIGN_IN: ("GET", _begin),
    SIGN_IN_CALLBACK: ("GET", _finish),
    SIGN_OUT: ("POST", _sign_out),
}


def _console_url() -> str:
    return cookies.own_origin() + request.script_root + CONSOLE


def _return_url() -> str:
    """`returnTo` is what follows `/console/`, so it can name no other site."""
    asked = request.args.get("returnTo", "")
    path = re.split("[?#]", asked)[0]
    if (
        len(asked) > MAX_RETURN_LENGTH
        or not re.fullmatch(r"[!-~]*", asked)
        or re.match(r"/|[^/]*:", path)
        or _LEAVES_THE_FOLDER.search(f"/{path}")
        or CONSOLE + path in _VIEWS
    ):
        raise Invalid.field("returnTo", "must be a page of the console, such as runs?status=failed")
    return _console_url() + asked


def _redirect(url: str) -> Response:
    # The address that is being left may hold the provider's code.
    return Response(status=303, headers={"Location": url, "Referrer-Policy": "no-referrer"})

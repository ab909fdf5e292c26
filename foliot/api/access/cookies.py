"""The cookies of a person whom this server signs in, and keeping other sites from using them."""

from urllib.parse import urlsplit

from flask import Response, request

from foliot.api.base.context import services
from foliot.common.clock import SECOND
from foliot.errors import Forbidden
from foliot.settings import is_loopback


class Cookie:
    def __init__(self, name: str, same_site: str) -> None:
        self._plain_name, self._same_site = name, same_site

    def read(self) -> str | None:
        return request.cookies.get(self._name()) or None

    def write(self, response: Response, value: str, lasts_ms: int) -> None:
        response.set_cookie(
            self._name(),
            value,
            max_age=lasts_ms // SECOND,
            path=f"{request.script_root}/",
            secure=_is_secure(),
            httponly=True,
            samesite=self._same_site,
        )

    def clear(self, response: Response) -> None:
        self.write(response, "", 0)

    def _name(self) -> str:
        """A browser lets no other host plant a `__Host-` cookie. It must have the path `/`."""
        if not _is_secure():
            return self._plain_name
        return ("__Secure-" if request.script_root else "__Host-") + self._plain_name


SESSION = Cookie("foliot_session", "Strict")
ATTEMPT = Cookie("foliot_sign_in", "Lax")
"""Lax, or it would not come along on the way back from the provider."""


def own_origin() -> str:
    """Where the browser finds the console. Unless a setting says, only loopback is plain http."""
    if origin := services().settings.console_origin():
        return origin
    host = request.host.lower()
    return f"http://{host}" if _is_local(host) else f"https://{host.removesuffix(':443')}"


def require_own_page() -> None:
    """A browser adds cookies to what other pages ask for, SameSite ones too within one site.

    It also says who asks, in headers that no page can set, and always does for a change.
    """
    origin = request.headers.get("Origin")
    is_ours = origin == own_origin() if origin else request.method in ("GET", "HEAD")
    if not is_ours or request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
        raise Forbidden(
            "A session cookie works only from the console's own pages. If this is one, set "
            "FOLIOT_CONSOLE_URL to its address. A program should send a bearer token.",
            code="cross_origin",
        )


def _is_secure() -> bool:
    return own_origin().startswith("https:")


def _is_local(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False

"""The console's one page, and the policy that says what it may load."""

import base64
import logging
import re
from html import escape
from pathlib import Path
from string import Template

from foliot.settings import Settings

STATIC = Path(__file__).with_name("static")

_OWN_POLICY = {
    "default-src": "'none'",
    "script-src": "'self'",
    "style-src": "'self'",
    "img-src": "'self'",
    "connect-src": "'self'",
    "base-uri": "'none'",
    "form-action": "'none'",
    "frame-ancestors": "'none'",
}
_BOT_CHECKS = "https://challenges.cloudflare.com https://*.protect.clerk.com"

log = logging.getLogger(__name__)


class ConsolePage:
    def __init__(self, settings: Settings) -> None:
        key = settings.clerk_publishable_key if settings.clerk_issuer else None
        origin = _clerk_origin(key) if key else None
        self.policy = _policy(origin)
        self._settings = settings
        self._template = Template((STATIC / "index.html").read_text("utf-8"))
        self._clerk = {"clerk_key": escape(key or ""), "clerk_origin": origin or ""}

    def html(self, prefix: str) -> str:
        public_origin = self._settings.public_origin(prefix) or ""
        return self._template.substitute(
            self._clerk, prefix=escape(prefix), public_url=escape(public_origin)
        )


def _clerk_origin(publishable_key: str) -> str | None:
    """The key ends in its Frontend API's host and a `$`, in base64."""
    try:
        decoded = base64.b64decode(publishable_key.split("_", 2)[-1] + "==").decode()
    except ValueError:
        decoded = ""
    if not re.fullmatch(r"[A-Za-z0-9.-]+\$", decoded):
        log.warning(
            "FOLIOT_CLERK_PUBLISHABLE_KEY does not name a Clerk host, so the console takes only "
            "tokens. Copy the whole key from Clerk's dashboard."
        )
        return None
    return f"https://{decoded[:-1]}"


def _policy(clerk_origin: str | None) -> str:
    if clerk_origin is None:
        # With no trusted type, the browser itself refuses to turn text into markup.
        added = {"require-trusted-types-for": "'script'", "trusted-types": "'none'"}
    else:
        added = {
            "script-src": f"'self' {clerk_origin} {_BOT_CHECKS}",
            "style-src": "'self' 'unsafe-inline'",
            "img-src": "'self' https://img.clerk.com",
            "connect-src": f"'self' {clerk_origin} https://*.protect.clerk.com:*",
            "frame-src": _BOT_CHECKS,
            "worker-src": "'self' blob:",
        }
    return "; ".join(f"{name} {sources}" for name, sources in (_OWN_POLICY | added).items())

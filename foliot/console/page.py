"""The console's one page, and the policy that says what it may load."""

from html import escape
from pathlib import Path
from string import Template

from foliot.access.sign_in import ways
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
# With no trusted type, the browser itself refuses to turn text into markup. A provider's scripts
# need to, so a page that loads any goes without this.
_NO_MARKUP = {"require-trusted-types-for": "'script'", "trusted-types": "'none'"}


class ConsolePage:
    def __init__(self, settings: Settings) -> None:
        needs = [way.page_needs(settings) for way in ways.switched_on(settings)]
        added = {name: sources for each in needs for name, sources in each.sources.items()}
        directives = _OWN_POLICY | (added or _NO_MARKUP)
        self.policy = "; ".join(f"{name} {sources}" for name, sources in directives.items())
        self._settings = settings
        self._template = Template((STATIC / "index.html").read_text("utf-8"))
        self._sign_in = " ".join(
            f'data-{name}="{escape(value)}"' for each in needs for name, value in each.data.items()
        )

    def html(self, prefix: str) -> str:
        public_origin = self._settings.public_origin(prefix) or ""
        return self._template.substitute(
            sign_in=self._sign_in,
            prefix=escape(prefix),
            public_url=escape(public_origin),
            trace_url=escape(self._settings.trace_url or ""),
        )

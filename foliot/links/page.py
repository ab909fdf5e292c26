"""The pages that a person sees on following a link. They load nothing, and run no script."""

from html import escape

HEADERS = (
    (
        "Content-Security-Policy",
        "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("Cache-Control", "no-store"),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
    ("X-Robots-Tag", "noindex"),
)

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<style>
body {{ font: 1.1rem/1.5 system-ui, sans-serif; max-width: 32rem; margin: 15vh auto }}
html {{ padding: 1rem }}
h1 {{ font-size: 1.4rem; white-space: pre-line; overflow-wrap: anywhere }}
button {{ font: inherit; padding: .6rem 1.4rem; cursor: pointer }}
</style>
<h1>{title}</h1>
{rest}
</html>
"""


def question(description: str, signal: str) -> bytes:
    button = f'<form method="post"><button>{escape(signal)}</button></form>'
    return _page(description, f"<p>Nothing is sent until you press the button.</p>\n{button}")


def notice(title: str, text: str) -> bytes:
    return _page(title, f"<p>{escape(text)}</p>")


def _page(title: str, rest: str) -> bytes:
    return _PAGE.format(title=escape(title), rest=rest).encode()

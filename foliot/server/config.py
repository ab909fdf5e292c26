"""gunicorn's configuration: `gunicorn -c python:foliot.server.config wsgi:app`."""

from foliot.errors import StartupError
from foliot.server.master import gunicorn_options
from foliot.settings import Settings

try:
    globals().update(gunicorn_options(Settings.from_environ(), from_environ=True))
except StartupError as error:
    raise SystemExit(f"Error: {error}") from None

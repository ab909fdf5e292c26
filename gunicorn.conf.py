"""Read by `gunicorn wsgi:app` in this folder. Flags such as -b and -w override it."""

from foliot.server.config import *  # noqa: F403

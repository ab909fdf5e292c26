"""`gunicorn wsgi:app`: the same as `foliot serve`, with its settings from the environment."""

from foliot.server.loading import load_app

app = load_app()

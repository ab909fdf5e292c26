"""`wsgi` imported by something other than a gunicorn worker: it is checked, and serves nothing."""

import os
import sys
from typing import TYPE_CHECKING, Any

from foliot.errors import StartupError
from foliot.server.starting import checks, sockets
from foliot.settings import Settings

if TYPE_CHECKING:
    from flask import Flask

_NEEDS_A_WORKER = (
    "Foliot must be loaded by a gunicorn worker, after gevent has patched it. "
    f"Use `foliot serve`, or `{checks.COMMAND}` without --preload."
)


def load_for_checking(cfg: Any) -> "Flask":
    """`cfg` is gunicorn's, if it is gunicorn that imports. Exits if a start would be refused."""
    try:
        _check(cfg)
    except StartupError as error:
        sys.exit(f"Error: {error}")

    from flask import Flask

    app = Flask("foliot", static_folder=None)
    # Another server would accept work, and nothing would ever send a task.
    app.before_request(lambda: ({"error": "unavailable", "message": _NEEDS_A_WORKER}, 503))
    return app


def _check(cfg: Any) -> None:
    if cfg is not None:
        # Otherwise this is the master, and its workers would inherit what is loaded here.
        if cfg.preload_app or not (cfg.check_config or cfg.print_config):
            raise StartupError(_NEEDS_A_WORKER)
        checks.check_worker_class(cfg.worker_class, cfg)
        os.environ.update(cfg.env)
    settings = Settings.from_environ()

    from foliot import startup

    startup.check(settings, [settings.host] if cfg is None else sockets.hosts_of(cfg.address))

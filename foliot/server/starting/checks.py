"""Ways of running gunicorn under which Foliot would fail silently, and so refuses to start."""

import sys
from typing import Any

from gevent.local import local
from gunicorn.workers.ggevent import GeventWorker

from foliot.errors import StartupError
from foliot.server.worker import FoliotWorker

COMMAND = "gunicorn -c python:foliot.server.config wsgi:app"


def check_worker_class(worker_class: type[Any], cfg: Any) -> None:
    if not issubclass(worker_class, GeventWorker) or worker_class.server_class is not None:
        raise StartupError(
            f"gunicorn's {cfg.worker_class_str} worker cannot run Foliot's background work, so no "
            f"task would be sent. Use `{COMMAND}` without -k, or use -k gevent."
        )
    if not issubclass(worker_class, FoliotWorker):
        return
    for feature, wanted in {
        "TLS": cfg.is_ssl,
        "HTTP/2": "h2" in cfg.http_protocols or cfg.http2_cleartext != "off",
        "the PROXY protocol": cfg.proxy_protocol != "off",
        "the uWSGI protocol": cfg.protocol != "http",
    }.items():
        if wanted:
            raise StartupError(
                f"gunicorn is set to use {feature}, but Foliot's worker speaks plain HTTP/1.1. "
                "Leave that to a reverse proxy, or use -k gevent."
            )


def check_import_order() -> None:
    """Call once gevent has patched the process. Both libraries choose how to wait on import."""
    peewee, psycopg_waiting = sys.modules.get("peewee"), sys.modules.get("psycopg.waiting")
    if peewee and not issubclass(peewee._ConnectionLocal, local):
        early = "peewee"
    elif psycopg_waiting and psycopg_waiting.wait.__name__ == "wait_c":
        early = "psycopg"
    else:
        return
    raise StartupError(
        f"{early} was imported before gevent patched the process, so requests would share or "
        "block on one database connection. Take that import out of gunicorn's configuration."
    )

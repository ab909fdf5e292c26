"""Loading the application inside a gunicorn worker, with or without Foliot's configuration."""

import gc
import logging
import os
import sys
import time
import traceback
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NoReturn

import gevent
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from gunicorn.config import WorkerConnections
from gunicorn.workers.base import Worker

from foliot.common import logs
from foliot.errors import StartupError, Unavailable
from foliot.server.connections import closing
from foliot.server.connections.prefix import under_prefix
from foliot.server.lifecycle import Lifecycle
from foliot.server.log_format import apply_log_settings
from foliot.server.master import launch_of
from foliot.server.starting import checks, sockets
from foliot.server.starting.no_worker import load_for_checking
from foliot.server.starting.reloading import prepare_in_worker
from foliot.server.stock import adapt_stock_worker
from foliot.server.worker import FoliotWorker
from foliot.settings import PREFIX_VARIABLE, Settings, read_prefix

if TYPE_CHECKING:
    from flask import Flask

_RETRY_SECONDS = 1

log = logging.getLogger(__name__)


def load_app() -> "Flask":
    """Make the application, and tie its background work to the worker that is loading it."""
    logs.configure()
    worker = _caller(Worker)
    if worker is None:
        gunicorn = _caller(BaseApplication)
        return load_for_checking(gunicorn.cfg if gunicorn else None)
    try:
        return _load(worker)
    except (StartupError, Unavailable) as error:
        _fail(worker, error)


def _caller(kind: type) -> Any:
    # gunicorn tells an application nothing about its worker, and with no configuration file
    # there is no hook to ask from. But the worker is among our callers.
    callers = (frame.f_locals.get("self") for frame, _ in traceback.walk_stack(sys._getframe()))
    return next((caller for caller in callers if isinstance(caller, kind)), None)


def _load(worker: Any) -> "Flask":
    checks.check_worker_class(type(worker), worker.cfg)
    checks.check_import_order()
    gc.disable()  # Loading makes many objects, and little garbage.
    if launch := launch_of(worker):
        settings, prepared = launch.settings, launch.prepared
    else:
        settings = replace(Settings.from_environ(), workers=worker.cfg.workers)
        apply_log_settings(settings, worker.log)
        prepared = prepare_in_worker(worker, settings)
    prefix = read_prefix()
    # gunicorn would answer 500 outside the prefix, and take /foliot-2 to be under /foliot.
    os.environ.pop(PREFIX_VARIABLE, None)
    room = sockets.make_room_for_connections(settings)
    if worker.cfg.worker_connections == WorkerConnections.default:
        worker.worker_connections = room

    from foliot.app import create_app, services_of

    app = create_app(settings, prepared, own_url=_own_url(worker, settings, prefix))
    gevent.config.track_greenlet_tree = False  # Or each push would record where it was spawned.
    gc.freeze()  # What is loaded by now stays, so the collector need not keep visiting it.
    gc.set_threshold(5000)  # By default it would run at every turn of a busy loop.
    gc.enable()
    run_worker = worker.run

    def serve() -> None:
        worker.wsgi = closing.closable(under_prefix(worker.wsgi, prefix))
        if isinstance(worker, FoliotWorker):
            worker.settings = settings
        else:
            adapt_stock_worker(worker, settings)
        run_worker()

    # Not atexit: by then Python refuses to start threads, which the store may need to close.
    worker.run = Lifecycle(worker, serve, services_of(app)).run
    return app


def _own_url(worker: Any, settings: Settings, prefix: str) -> str | None:
    """Only in development is it guessed: behind a proxy, a link to this socket would be no use."""
    origin = settings.public_origin(prefix)
    address = worker.sockets[0].getsockname() if worker.sockets else None
    if origin is None and settings.env == "development" and isinstance(address, tuple):
        origin = f"http://127.0.0.1:{address[1]}"
    return origin and origin + prefix


def _fail(worker: Any, error: Exception) -> NoReturn:
    """The first worker's failure ends the start. A later one is replaced, and may fare better."""
    if worker.age > 1:
        time.sleep(_RETRY_SECONDS)
        if worker.alive:
            log.error("A worker could not start, and will be replaced: %s", error)
        sys.exit(0)
    print(f"Error: {error}", file=sys.stderr, flush=True)
    if launch := launch_of(worker):
        launch.failed[0] = 1
        sys.exit(0)
    sys.exit(Arbiter.WORKER_BOOT_ERROR)

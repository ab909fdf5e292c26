"""gunicorn's settings for Foliot, and the hooks that run in its master."""

import logging
import mmap
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NoReturn

from foliot.errors import StartupError
from foliot.server.log_format import apply_log_settings, logger_class
from foliot.server.starting import sockets
from foliot.server.starting.checks import check_worker_class
from foliot.server.starting.preparation import die_on_stop_signals, prepare_in_child
from foliot.server.starting.reloading import log_failed_reload
from foliot.settings import Settings
from foliot.web.wire import MAX_HEADER_BYTES

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Launch:
    """What every worker of one server start inherits from the master, until a SIGHUP."""

    settings: Settings
    prepared: Any = field(repr=False)
    failed: mmap.mmap = field(default_factory=lambda: mmap.mmap(-1, 1))
    """One shared byte, set by the first worker if it cannot load the application."""


def launch_of(worker: Any) -> Launch | None:
    """None when gunicorn runs without Foliot's configuration."""
    return getattr(worker.app, "foliot_launch", None)


def gunicorn_options(settings: Settings, *, from_environ: bool) -> dict[str, Any]:
    """With `from_environ` the settings are read again once `--env` has applied."""
    fixed = None if from_environ else settings

    def when_ready(arbiter: Any) -> None:
        try:
            _prepare(arbiter, fixed)
        except StartupError as error:
            _abandon_start(arbiter, f"Error: {error}")
        arbiter.reload = partial(_reload_or_keep_workers, arbiter.reload)

    def on_reload(arbiter: Any) -> None:
        _prepare(arbiter, fixed)
        log.info("Reloaded the workflow files, and starting workers to serve them")

    return {
        "bind": [sockets.host_and_port(settings.host, settings.port)],
        "workers": settings.workers,
        "worker_class": "foliot.server.worker.FoliotWorker",
        "keepalive": 5,
        "loglevel": "warning",
        "logger_class": logger_class(settings),
        # By default every gunicorn of one user opens the same control socket.
        "control_socket_disable": True,
        # A SCRIPT_NAME header, passed on by a local proxy, would otherwise change the routing.
        "forwarder_headers": "",
        "http_parser": "python",
        # The nearest that gunicorn's own gevent worker comes to Foliot's limit.
        "limit_request_field_size": MAX_HEADER_BYTES,
        "limit_request_line": 8190,
        "on_starting": _check,
        "when_ready": when_ready,
        "on_reload": on_reload,
        "post_fork": _after_fork,
        "child_exit": _after_worker_exit,
    }


def _check(arbiter: Any) -> None:
    try:
        check_worker_class(arbiter.worker_class, arbiter.cfg)
        sockets.check_bindable(arbiter.cfg)
    except StartupError as error:
        _abandon_start(arbiter, f"Error: {error}")


def _prepare(arbiter: Any, settings: Settings | None) -> None:
    # With --reuse-port only the workers have sockets.
    addresses = [listener.getsockname() for listener in arbiter.LISTENERS] or arbiter.cfg.address
    settings = replace(settings or Settings.from_environ(), workers=arbiter.cfg.workers)
    apply_log_settings(settings, arbiter.log)
    prepared = prepare_in_child(arbiter, settings, sockets.hosts_of(addresses))
    arbiter.app.foliot_launch = Launch(settings, prepared)


def _reload_or_keep_workers(reload: Callable[[], None]) -> None:
    """gunicorn calls `on_reload` before it replaces any worker, but would exit if that raised."""
    try:
        reload()
    except StartupError as error:
        log_failed_reload(error)


def _after_fork(arbiter: Any, worker: Any) -> None:
    die_on_stop_signals()


def _after_worker_exit(arbiter: Any, worker: Any) -> None:
    launch = launch_of(worker)
    if worker.age == 1 and launch and launch.failed[0]:
        _abandon_start(arbiter, 1)


def _abandon_start(arbiter: Any, message_or_status: str | int) -> NoReturn:
    arbiter.stop(graceful=False)
    if arbiter.pidfile is not None:
        arbiter.pidfile.unlink()
    sys.exit(message_or_status)

"""Preparing a start or a reload away from gunicorn's master, which stays unpatched."""

import gc
import json
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from typing import Any, NoReturn

from gevent import monkey
from gunicorn.util import set_owner_process

from foliot.errors import StartupError, Unavailable
from foliot.server.starting.checks import check_import_order
from foliot.settings import Settings

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT)


def prepare_here(settings: Settings, bind_hosts: Sequence[str]) -> Any:
    """For a process that gevent has patched."""
    check_import_order()
    from foliot.startup import prepare

    return prepare(settings, bind_hosts=bind_hosts)


def prepare_in_child(arbiter: Any, settings: Settings, bind_hosts: Sequence[str]) -> Any:
    """Raises `StartupError`. A stop signal ends the wait, as a database may be slow to answer."""
    reading, writing = os.pipe()
    sys.stdout.flush()
    child = os.fork()
    if child == 0:
        _run_child(arbiter, settings, bind_hosts, writing)
    os.close(writing)

    def give_up(*_: object) -> None:
        os.kill(child, signal.SIGKILL)
        arbiter.halt()

    with open(reading, "rb") as pipe:
        for number in STOP_SIGNALS:
            signal.signal(number, give_up)
        report = pipe.read()
        arbiter.init_signals()
    _, status = os.waitpid(child, 0)
    if status:
        code = os.waitstatus_to_exitcode(status)
        raise StartupError(f"the process that prepares the start ended with status {code}.")
    outcome = json.loads(report)
    if "error" in outcome:
        raise StartupError(outcome["error"])
    return outcome["prepared"]


def _run_child(arbiter: Any, settings: Settings, bind_hosts: Sequence[str], pipe: int) -> NoReturn:
    status = 1
    try:
        die_on_stop_signals()
        for listener in arbiter.LISTENERS:
            listener.close()
        # The workers must be able to open the files that are made here.
        set_owner_process(arbiter.cfg.uid, arbiter.cfg.gid, initgroups=arbiter.cfg.initgroups)
        gc.disable()  # This process is short-lived.
        monkey.patch_all()
        try:
            outcome = {"prepared": prepare_here(settings, bind_hosts)}
        except (StartupError, Unavailable) as error:
            outcome = {"error": str(error)}
        sys.stdout.flush()
        with open(pipe, "w", closefd=False) as report:
            json.dump(outcome, report)
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def die_on_stop_signals() -> None:
    """A fork of the master inherits handlers that only queue a signal for the master's loop."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)

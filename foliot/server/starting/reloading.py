"""Reading the workflow files again while the server runs, and what happens if that fails."""

import hashlib
import json
import logging
from pathlib import Path
from typing import Any

from foliot.errors import StartupError, Unavailable
from foliot.server.starting import sockets
from foliot.server.starting.preparation import prepare_here
from foliot.settings import Settings

MOUNTED_FOLDER = "mounted"

log = logging.getLogger(__name__)


def log_failed_reload(error: Exception) -> None:
    log.error("Nothing was reloaded, and the workflows stay as they were: %s", error)


def prepare_in_worker(worker: Any, settings: Settings) -> Any:
    """Without Foliot's configuration the master remembers nothing, so workers leave a record."""
    addresses = [listener.getsockname() for listener in worker.sockets]
    # Several servers may share an instance folder, but not an address.
    name = hashlib.sha256(repr(addresses).encode()).hexdigest()[:16]
    record = settings.instance_dir / MOUNTED_FOLDER / f"{name}.json"
    try:
        prepared = prepare_here(settings, sockets.hosts_of(addresses))
    except (StartupError, Unavailable) as error:
        # To one of the first workers, any record is that of an earlier server.
        if worker.age <= worker.cfg.workers or not (settings.workflows and record.exists()):
            raise
        log_failed_reload(error)
        return json.loads(record.read_bytes())
    if settings.workflows:
        _keep(prepared, record, worker.pid)
    return prepared


def _keep(prepared: Any, record: Path, pid: int) -> None:
    draft = record.with_suffix(f".{pid}")
    try:
        record.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(json.dumps(prepared))
        draft.replace(record)
    except OSError as error:
        log.warning(
            "cannot write in %s (%s), so a broken workflow file would keep the next worker from "
            "starting. Set FOLIOT_INSTANCE_DIR to a folder that can be written.",
            record.parent,
            error.strerror,
        )

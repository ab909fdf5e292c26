"""One load at one size, on a new database and a new server."""

import tempfile
import traceback
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from bench.foliot_server import running_handler
from bench.neighbours.capped_server import CappedServer
from bench.neighbours.probe import waiting_probe
from bench.neighbours.stage import Stage
from tests.support.databases import new_database


@dataclass
class Outcome:
    count: int
    failure: str | None = None
    seconds: float | None = None
    cpu_seconds: float | None = None
    peak_bytes: int = 0
    probe: dict | None = None
    load_statuses: list[int] = field(default_factory=list)
    figures: dict[str, tuple[float, float | None]] = field(default_factory=dict)
    """Those that only this load has, each with the most that it may be, if it has a target."""


def try_load(load, count, cluster, limit_seconds):
    outcome = Outcome(count)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="foliot-bench-")))
        environ = stack.enter_context(new_database(folder, cluster))
        busy_url = stack.enter_context(running_handler("bench.neighbours.handler"))
        quiet_url = stack.enter_context(running_handler("bench.handler"))
        probe = stack.enter_context(waiting_probe())
        server = stack.enter_context(CappedServer(folder, environ, limit_seconds))
        stage = stack.enter_context(closing(Stage(server, environ, busy_url, probe, outcome)))
        try:
            server.start()
            stage.add_quiet_app(quiet_url)
            load(stage, count)
        except Exception as error:
            late = f"not done within {limit_seconds:g} s"
            outcome.failure = late if server.out_of_time else _described(error)
        # The probe's last call may outlast the load, and needs the server to show how long it took.
        probe.stop()
        outcome.probe = probe.findings()
        server.stop()
        outcome.peak_bytes = server.peak_bytes
        if trouble := server.trouble():
            outcome.failure = "; ".join(filter(None, [outcome.failure, f"logged {trouble[:200]}"]))
    return outcome


def _described(error):
    frames = traceback.extract_tb(error.__traceback__)
    where = [frame for frame in frames if Path(frame.filename).parent.name == "loads"] or frames
    place = f"{Path(where[-1].filename).name}:{where[-1].lineno}"
    return f"{type(error).__name__} at {place}: {str(error)[:200]}"

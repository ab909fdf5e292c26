"""Following a run until it ends."""

import math
import time
from collections.abc import Iterator

import click
from rich.live import Live
from rich.text import Text

from foliot.cli import terminal
from foliot.cli.client.api import Api
from foliot.cli.client.exits import Exit, Stop
from foliot.cli.client.runs.finding import address_of, with_outputs
from foliot.cli.client.runs.history import HistoryTail, event_line
from foliot.cli.client.runs.timeline import run_lines, run_summary
from foliot.common.jsontext import Json

_REFRESH_SECONDS = 0.5
_LONG_POLL_SECONDS = 20


def watch_run(api: Api, run: Json, timeout: int | None) -> None:
    """A terminal gets the timeline, redrawn; a file or a pipe gets a line for each event."""
    screen, looks = terminal.console(), _looks(api, run, timeout, _REFRESH_SECONDS)
    if api.as_json:
        for latest in looks:
            run = latest
        run = with_outputs(api, run)
        terminal.show_json(run)
    elif screen.is_terminal:
        screen.soft_wrap = False
        with Live(console=screen, auto_refresh=False) as live:
            for run in looks:
                live.update(Text("\n").join(run_lines(run)), refresh=True)
    else:
        tail = HistoryTail(run)
        for latest in looks:
            run = latest
            for event in tail.new_events(api.client):
                terminal.show(event_line(event))
    _require_ended(run, timeout)
    if run["status"] != "completed":
        raise click.exceptions.Exit(Exit.WORK_FAILED)


def wait_for_output(api: Api, run: Json, timeout: int | None) -> None:
    """For a script, which gets the output or else nothing."""
    for latest in _looks(api, run, timeout, _LONG_POLL_SECONDS):
        run = latest
    if api.as_json:
        terminal.show_json(with_outputs(api, run))
    _require_ended(run, timeout)
    if run["status"] != "completed":
        how = f"failed: {run_summary(run)}" if run["status"] == "failed" else "was cancelled."
        raise Stop(f"Run {run['id']} {how}", Exit.WORK_FAILED)
    if not api.as_json:
        terminal.show_json(run["output"])


def _require_ended(run: Json, timeout: int | None) -> None:
    if run["status"] == "running":
        raise Stop(f"Run {run['id']} is still running after {timeout}s.", Exit.TIMED_OUT)


def _looks(api: Api, run: Json, timeout: int | None, every: float) -> Iterator[Json]:
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    yield run
    while run["status"] == "running" and (left := deadline - time.monotonic()) > 0:
        run = api.get(address_of(run), waitSeconds=round(min(every, left), 3))
        yield run

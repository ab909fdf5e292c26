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
from foliot.cli.client.runs.timeline import run_lines
from foliot.common.jsontext import Json

_REFRESH_SECONDS = 0.5


def watch_run(api: Api, run: Json, timeout: int | None) -> None:
    """A terminal gets the timeline, redrawn; a file or a pipe gets a line for each event."""
    screen, looks = terminal.console(), _looks(api, run, timeout)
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
    if run["status"] == "running":
        raise Stop(f"Run {run['id']} is still running after {timeout}s.", Exit.TIMED_OUT)
    if run["status"] != "completed":
        raise click.exceptions.Exit(Exit.WORK_FAILED)


def _looks(api: Api, run: Json, timeout: int | None) -> Iterator[Json]:
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    yield run
    while run["status"] == "running" and time.monotonic() < deadline:
        run = api.get(address_of(run), waitSeconds=_REFRESH_SECONDS)
        yield run

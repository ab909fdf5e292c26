"""How `backup`, `restore` and `copy-db` show their progress and what they copied."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import progress

from foliot.cli import terminal
from foliot.cli.terminal import counted

if TYPE_CHECKING:
    from foliot.store.maintenance.contents import Contents
    from foliot.store.maintenance.copying import Progress


@contextmanager
def showing_progress(*, in_logs: bool) -> Iterator["Progress"]:
    """A bar on a terminal. Elsewhere nothing, or with `in_logs` a line for each tenth."""
    screen = terminal.console(stderr=True)
    bar = progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=screen,
        transient=True,
        disable=not screen.is_terminal,
    )
    task, logged = bar.add_task("Checking", total=None), set()

    def show(stage: str, done: int, total: int) -> None:
        bar.update(task, description=stage, completed=done, total=total)
        tenth = stage, 10 * done // total
        if in_logs and not screen.is_terminal and tenth not in logged:
            logged.add(tenth)
            terminal.note(f"{stage}: {done:,} of {counted(total, 'row')}")

    with bar:
        yield show


def summary(held: "Contents") -> str:
    return f"{counted(held.apps, 'app')} and {counted(held.runs, 'run')} ({held.running:,} running)"

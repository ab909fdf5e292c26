"""`foliot doctor`."""

from collections import Counter

import click

from foliot.cli import terminal
from foliot.cli.terminal import counted, line, text

_STYLES = {"ok": "green", "warning": "yellow", "problem": "red"}
_INDENT = " " * 20


@click.command()
def doctor() -> None:
    """Check settings, database, keys, plugins and handlers.

    Run it with the server's settings, as the server's user. It changes nothing. It exits with 1
    if it finds a problem, and with 0 if it has only warnings.
    """
    from foliot.monitoring.doctor import examine

    levels: Counter[str] = Counter()
    for topic, (level, words) in examine():
        levels[level] += 1
        first, *more = words.splitlines()
        terminal.show(
            line(text(f"{level:9}", _STYLES[level]), f"{topic:11}", first),
            *(_INDENT + rest for rest in more),
        )
    problems, warnings = (counted(levels[level], level) for level in ("problem", "warning"))
    terminal.show("", f"{problems}, {warnings}.")
    if levels["problem"]:
        raise click.exceptions.Exit(1)

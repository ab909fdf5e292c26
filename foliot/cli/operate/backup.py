"""`foliot backup`."""

from pathlib import Path

import click

from foliot.cli import terminal
from foliot.cli.operate.copying import showing_progress, summary
from foliot.errors import StartupError
from foliot.settings import Settings


@click.command()
@click.argument("path", type=click.Path(path_type=Path, readable=False))
def backup(path: Path) -> None:
    """Write the database to a new file. Servers may keep running.

    The file is of one moment, and can be restored to SQLite or to Postgres. The master key is
    not in it.
    """
    from foliot.access.secrets.master_key import find_key
    from foliot.store.db.database import dialect_for
    from foliot.store.maintenance import backups

    settings = Settings.from_environ()
    source = dialect_for(settings)
    with showing_progress(in_logs=False) as progress:
        held = backups.back_up(source, path, progress)
    terminal.show(f"Backed up {summary(held)} from {source.description} to {path}")
    if held.key_check is None:
        return
    terminal.show("The master key is not in the backup, which cannot be restored without it.")
    try:
        key = find_key(settings, held.key_check, "this backup")
    except StartupError as problem:
        terminal.show(f"Warning: {problem}", stderr=True)
    else:
        terminal.show(f"It is in {key.place}. Keep a copy, apart from the backups.")

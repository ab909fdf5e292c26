"""`foliot restore`."""

from pathlib import Path

import click

from foliot.cli import terminal
from foliot.cli.operate.copying import showing_progress, summary
from foliot.settings import Settings


@click.command()
@click.argument("path", type=click.Path(path_type=Path, exists=True, dir_okay=False))
@click.option("--replace", is_flag=True, help="Go ahead although the database holds data.")
def restore(path: Path, replace: bool) -> None:
    """Put a backup in the database's place. Stop the servers first.

    It needs the master key that was in use when the backup was made.
    """
    from foliot.access.secrets import instance
    from foliot.access.secrets.master_key import find_key
    from foliot.store.db.database import dialect_for
    from foliot.store.maintenance import backups

    settings = Settings.from_environ()
    target = dialect_for(settings)
    instance.require_key_source(settings, single_machine=target.single_machine)
    with showing_progress(in_logs=True) as progress:
        held = backups.examine(path)
        if held.key_check is not None:
            find_key(settings, held.key_check, path)
        if target.single_machine:
            instance.make_folder(settings)
        kept = backups.restore(path, target, progress, replace=replace)
    terminal.show(f"Restored {summary(held)} to {target.description}")
    if kept:
        terminal.show(f"The database that was there is kept as {kept}")
    terminal.show(
        "Runs go on from where the backup found them, so tasks done since then are sent again.",
        "To look, pause or cancel before work resumes, start with: foliot serve --no-dispatch",
    )

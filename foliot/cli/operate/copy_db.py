"""`foliot copy-db`."""

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from foliot.cli import terminal
from foliot.cli.operate.copying import showing_progress, summary
from foliot.errors import StartupError
from foliot.settings import Settings

if TYPE_CHECKING:
    from foliot.store.db.dialect import Dialect


@click.command("copy-db")
@click.argument("url")
def copy_db(url: str) -> None:
    """Copy the SQLite database to an empty Postgres one. Stop the servers first.

    URL is postgresql://user@host/name. To keep its password off the command line, set PGPASSWORD.
    """
    from foliot.access.secrets.master_key import find_key
    from foliot.store.db.database import dialect_for
    from foliot.store.maintenance import backups

    settings = Settings.from_environ()
    source, target = dialect_for(settings), _target(settings, url)
    with showing_progress(in_logs=True) as progress, backups.moving_from(source) as move:
        held = move.contents
        key = find_key(settings, held.key_check, source.description) if held.key_check else None
        move.copy_to(target, progress)
    terminal.show(
        f"Copied and verified {summary(held)}.",
        "Set FOLIOT_DATABASE_URL to that URL, and start the server.",
    )
    if key and key.file:
        terminal.show(f"Postgres needs FOLIOT_MASTER_KEY too: set it to the text in {key.place}")
    terminal.show(
        f"Start no server on {source.description} again, or its open runs will go on in both."
    )


def _target(settings: Settings, url: str) -> "Dialect":
    from foliot.store.db.database import dialect_for

    if not url.startswith(("postgresql://", "postgres://")):
        raise click.BadParameter("must be postgresql://user@host/name", param_hint="URL")
    try:
        return dialect_for(replace(settings, database_url=url))
    except StartupError as error:
        raise StartupError(str(error).replace("FOLIOT_DATABASE_URL", "URL")) from None

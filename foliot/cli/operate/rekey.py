"""`foliot rekey`."""

from contextlib import closing

import click

from foliot.errors import RequestError, StartupError
from foliot.settings import Settings


@click.command()
def rekey() -> None:
    """Put every stored secret under a new master key. Stop the servers first.

    With FOLIOT_MASTER_KEY, give the new key as FOLIOT_NEW_MASTER_KEY. With a generated key file,
    a new key is generated too. If it is interrupted, run it again.
    """
    from foliot.access.secrets import rekey as master_key
    from foliot.access.secrets.instance import MASTER_KEY_FILE
    from foliot.startup import migrate_database
    from foliot.store.db.database import Store, dialect_for

    settings = Settings.from_environ()
    if settings.database_url is None and not settings.instance_dir.is_dir():
        raise StartupError(
            f"there is no instance folder {settings.instance_dir}. Run this where the server runs, "
            "or set FOLIOT_INSTANCE_DIR."
        )
    dialect = dialect_for(settings)
    migrate_database(settings, dialect, click.echo)
    with closing(Store(dialect)) as store:
        try:
            count = master_key.rekey(settings, store)
        except RequestError as error:
            raise click.ClickException(f"{error} It is safe to run foliot rekey again.") from None
    if count is None:
        click.echo("The secrets are already under the new master key.")
    else:
        click.echo(f"Secrets now under the new master key: {count}.")
    if settings.master_key:
        click.echo("Set FOLIOT_MASTER_KEY to the new key, and restart every server.")
    else:
        click.echo(f"It is in {settings.instance_dir / MASTER_KEY_FILE}. Restart every server.")
    click.echo("Backups made before now still need the old key.")

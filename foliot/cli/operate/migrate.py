"""`foliot migrate`."""

import click

from foliot.settings import Settings


@click.command()
def migrate() -> None:
    """Bring the database to this release's schema. `serve` does so too."""
    from foliot.startup import migrate_database
    from foliot.store.db.database import dialect_for

    settings = Settings.from_environ()
    for name in migrate_database(settings, dialect_for(settings), click.echo):
        click.echo(f"Applied {name}")
    click.echo("The database is up to date.")

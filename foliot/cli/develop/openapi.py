"""`foliot openapi`."""

import json

import click

from foliot.settings import Settings


@click.command()
def openapi() -> None:
    """Print the API's OpenAPI 3.1 document. It needs no server and no database."""
    from foliot.api.openapi import all_routes, document

    click.echo(json.dumps(document(all_routes(Settings.from_environ())), indent=2))

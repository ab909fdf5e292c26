"""`foliot openapi`."""

import json

import click

from foliot.settings import Settings


@click.command()
def openapi() -> None:
    """Print the API's OpenAPI 3.1 document. It needs no server and no database."""
    from flask import Flask

    from foliot.api.mounting import mount_routes
    from foliot.api.openapi import document

    app = Flask("foliot", static_folder=None)
    mount_routes(app, Settings.from_environ())
    click.echo(json.dumps(document(app), indent=2))

"""`foliot status`."""

import click

from foliot.cli.client.api import Api, api_command
from foliot.cli.terminal import counted


@click.command()
@api_command(app_option=False)
def status(api: Api) -> None:
    """Check that the server is well and accepts the token."""
    health = api.get("/health")
    ids = api.app_ids()
    reach = "is accepted" if ids is None else f"reaches {counted(len(ids), 'app')}"
    api.report(
        {"url": api.url, **health, "apps": ids or []},
        f"{api.url} is up, and {api.token_source} {reach}.",
    )

"""`foliot status`."""

import click

from foliot.cli.client.api import Api, api_command
from foliot.cli.terminal import counted


@click.command()
@api_command(app_option=False)
def status(api: Api) -> None:
    """Check that the server is well and accepts the token."""
    health = api.get("/health")
    apps = api.get("/apps")["items"]
    api.report(
        {"url": api.url, **health, "apps": [app["id"] for app in apps]},
        f"{api.url} is up, and {api.token_source} reaches {counted(len(apps), 'app')}.",
    )

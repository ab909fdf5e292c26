"""`foliot dev`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from foliot.cli.variables import VariableOption
from foliot.settings import Settings, read_setting


def _setting(name: str) -> Callable[[str], Any]:
    return lambda typed: read_setting(name, str(typed).strip())


@click.command()
@click.argument(
    "folder",
    metavar="[DIR]",
    default=".",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option(
    "--port",
    type=_setting("port"),
    default=Settings.port,
    cls=VariableOption,
    envvar="FOLIOT_PORT",
    metavar="PORT",
    help=f"0 picks a free one. [FOLIOT_PORT; default: {Settings.port}]",
)
@click.option(
    "--app",
    type=_setting("app"),
    default="dev",
    cls=VariableOption,
    envvar="FOLIOT_APP",
    metavar="APP",
    help="The app that the workflows belong to. [FOLIOT_APP; default: dev]",
)
@click.option(
    "--handler",
    default="handler:steps",
    metavar="MODULE:NAME",
    help="Where in DIR the Steps object is. [default: handler:steps]",
)
def dev(folder: Path, port: int, app: str, handler: str) -> None:
    """Run a folder's workflows and handler, reloading on change.

    Workflow files lie in DIR, or in DIR/workflows. Other commands find this server, its token and
    its secrets by themselves, if they are run in DIR.
    """
    from foliot.cli.develop.session import develop
    from foliot.cli.instance import instance_folder

    develop(folder, instance_folder(folder), port=port, app=app, handler=handler)

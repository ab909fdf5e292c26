"""`foliot dev`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from foliot.cli.variables import VariableOption
from foliot.settings import Settings, read_setting


def _setting(name: str) -> Callable[[str], Any]:
    return lambda typed: read_setting(name, str(typed).strip())


def _handler_url(typed: str) -> str:
    url = typed.strip()
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("it must be an address like http://127.0.0.1:3000/tasks")
    return url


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
    "steps",
    metavar="MODULE:NAME",
    help="Where in DIR a Python handler's Steps object is. [default: handler:steps]",
)
@click.option(
    "--run",
    "command",
    metavar="COMMAND",
    help="A shell command that runs the handler, and listens on $PORT. "
    "[default, if DIR has package.json and no handler.py: npm start]",
)
@click.option(
    "--handler-url",
    type=_handler_url,
    metavar="URL",
    help="Where the handler listens. Without --run, you start it yourself.",
)
@click.option(
    "--restart/--no-restart",
    default=True,
    help="Whether a change of code restarts the handler. [default: restart]",
)
def dev(
    folder: Path,
    port: int,
    app: str,
    steps: str | None,
    command: str | None,
    handler_url: str | None,
    restart: bool,
) -> None:
    """Run a folder's workflows and handler, reloading on change.

    Workflow files lie in DIR, or in DIR/workflows. Other commands find this server, its token and
    its secrets by themselves, if they are run in DIR.
    """
    from foliot.cli.develop.handlers import Choice
    from foliot.cli.develop.session import develop
    from foliot.cli.instance import instance_folder

    if steps and (command or handler_url):
        raise click.UsageError("--handler cannot go with --run or --handler-url. Choose one.")
    if not (steps or command or handler_url):
        is_node = (folder / "package.json").exists() and not (folder / "handler.py").exists()
        steps, command = (None, "npm start") if is_node else (Choice().steps, None)
    handler = Choice(steps, command, handler_url, restart)
    develop(folder, instance_folder(folder), port=port, app=app, handler=handler)

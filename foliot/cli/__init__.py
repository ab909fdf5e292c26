"""The `foliot` command. Commands import the server only once they run, so `--help` is quick."""

from importlib import import_module
from typing import Any

import click

from foliot import __version__
from foliot.errors import StartupError, Unavailable

# Command name -> the module of this package that defines a function of that name.
_COMMANDS = {
    "listen": "serve",
    "migrate": "migrate",
    "openapi": "openapi",
    "plugins": "plugins",
    "rekey": "rekey",
    "send": "send",
    "serve": "serve",
    "validate": "validate",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = import_module(f"{__name__}.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (StartupError, Unavailable) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands)
@click.version_option(__version__, prog_name="foliot")
def main() -> None:
    """Foliot: a self-hosted durable workflow server."""

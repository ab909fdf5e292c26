"""The `foliot` command. Commands import the server only once they run, so `--help` is quick."""

from importlib import import_module
from typing import Any

import click

from foliot import __version__
from foliot.errors import StartupError, Unavailable

# Command name -> the module of this package that defines a function of that name.
_COMMANDS = {
    "apps": "client.apps",
    "backup": "operate.backup",
    "bulk": "client.runs.bulk",
    "copy-db": "operate.copy_db",
    "deliveries": "client.deliveries",
    "deploy": "client.deploy",
    "dev": "develop.dev",
    "doctor": "operate.doctor",
    "init": "develop.init",
    "keys": "client.keys",
    "listen": "operate.serve",
    "migrate": "operate.migrate",
    "openapi": "develop.openapi",
    "plugins": "operate.plugins",
    "rekey": "operate.rekey",
    "restore": "operate.restore",
    "runs": "client.runs.commands",
    "schedules": "client.schedules",
    "schema": "develop.schema",
    "secrets": "client.trigger_secrets",
    "send": "develop.send",
    "serve": "operate.serve",
    "status": "client.status",
    "steps": "client.steps",
    "tasks": "client.tasks",
    "validate": "develop.validate",
    "workflows": "client.workflows",
    "workspaces": "client.workspaces",
}
_SECTIONS = {
    "develop": "Write workflows",
    "client": "Call a running server",
    "operate": "Run a server",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = import_module(f"{__name__}.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for folder, title in _SECTIONS.items():
            section = [name for name, module in _COMMANDS.items() if module.startswith(folder)]
            commands = filter(None, (self.get_command(ctx, name) for name in section))
            rows = [(f"{c.name:10}", c.get_short_help_str(formatter.width - 14)) for c in commands]
            with formatter.section(title):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (StartupError, Unavailable) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, context_settings={"max_content_width": 100})
@click.version_option(__version__, prog_name="foliot")
def main() -> None:
    """Foliot: a self-hosted durable workflow server."""

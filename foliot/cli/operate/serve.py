"""`foliot serve` and `foliot listen`."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from foliot.errors import StartupError
from foliot.settings import Settings, read_setting, variable_name

# Setting -> the placeholder and the help of its flag.
_FLAGS = {
    "host": ("HOST", "The address to listen on."),
    "port": ("PORT", "The port to listen on; 0 picks a free one."),
    "workers": ("N", "How many processes serve."),
    "app": ("APP", "The app that the files belong to; made if missing."),
    "handler_url": ("URL", "Where that app's tasks are pushed."),
    "max_body_bytes": ("N", "The largest request body."),
    "body_timeout_ms": ("MS", "How long a request's headers, and then its body, may take."),
    "max_concurrent": ("N", "Deliveries handled at once in each process."),
    "max_pushes": ("N", "Pushes in flight at once in each process."),
}


def _flag(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def _server_options(command: Callable[..., None]) -> Callable[..., None]:
    command = click.option(
        "--no-dispatch",
        flag_value="true",
        default=None,
        help=f"Accept work, but leave pushing it to others. [{variable_name('no_dispatch')}]",
    )(command)
    for setting, (placeholder, text) in reversed(_FLAGS.items()):
        default = getattr(Settings, setting)
        source = variable_name(setting) + ("" if default is None else f"; default: {default}")
        option = click.option(_flag(setting), metavar=placeholder, help=f"{text} [{source}]")
        command = option(command)
    files = click.argument(
        "files",
        nargs=-1,
        type=click.Path(path_type=Path, readable=False),
        metavar="[FILE or DIR]...",
    )
    return files(command)


@click.command()
@_server_options
def serve(files: tuple[Path, ...], **flags: str | None) -> None:
    """Run the API, the triggers and the pushes.

    Workflow files named here take the place of FOLIOT_WORKFLOWS.
    """
    _run(files, flags, listen_only=False)


@click.command()
@_server_options
def listen(files: tuple[Path, ...], **flags: str | None) -> None:
    """Like serve, but answer only trigger addresses and /health.

    Workflow files named here take the place of FOLIOT_WORKFLOWS.
    """
    _run(files, flags, listen_only=True)


def _run(files: tuple[Path, ...], flags: dict[str, str | None], *, listen_only: bool) -> None:
    chosen: dict[str, Any] = {"listen_only": True} if listen_only else {}
    if files:
        chosen["workflows"] = files
    for setting, text in flags.items():
        # As with the variables, empty is unset: `--host ""` must not open every interface.
        if text and text.strip():
            try:
                chosen[setting] = read_setting(setting, text.strip())
            except ValueError as error:
                raise StartupError(f"{_flag(setting)} {error}") from None
    overridden = {variable_name(setting): "" for setting in chosen}
    settings = replace(Settings.from_environ({**os.environ, **overridden}), **chosen)

    from foliot.server.starting.standalone import Standalone

    Standalone(settings).run()

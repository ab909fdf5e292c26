"""`foliot init`."""

import os
import shlex
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import NamedTuple

import click

from foliot.cli import terminal
from foliot.cli.develop.schema import schema_text

_SHARED = {"workflow.yaml": "the trigger and the steps", "payload.json": "a webhook to send"}


class _Starter(NamedTuple):
    folder: str
    """Under foliot/cli/starter."""
    files: dict[str, str]
    ignored: str
    set_up: tuple[str, ...] = ()


_STARTERS = {
    "python": _Starter(
        ".",
        {"handler.py": "a function for each step", "test_workflow.py": "tests, on a fake clock"},
        "__pycache__/",
    ),
    "typescript": _Starter(
        "typescript",
        {
            "handler.ts": "a function for each step",
            "package.json": "how to start it",
            "tsconfig.json": "how to check its types",
            "foliot-sdk": "this release's SDK, which npm install builds",
        },
        "node_modules/\ndist/",
        ("npm install",),
    ),
}


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--language",
    type=click.Choice(list(_STARTERS), case_sensitive=False),
    default="python",
    help="Of the handler. [default: python]",
)
def init(folder: Path, language: str) -> None:
    """Write a starter: a workflow, its handler and a payload.

    If any of the starter's files is already in DIR, nothing is written.
    """
    starter = _STARTERS[language]
    purposes = _SHARED | starter.files
    if taken := [name for name in purposes if os.path.lexists(folder / name)]:
        raise click.ClickException(
            f"{terminal.escaped(str(folder))} already has {', '.join(taken)}, so nothing was "
            "written. Choose another folder."
        )
    contents = {
        Path("workflow.schema.json"): schema_text().encode(),
        Path(".gitignore"): f"{starter.ignored}\ninstance/\n".encode(),
    }
    for name in purposes:
        source = files("foliot.cli") / "starter" / ("." if name in _SHARED else starter.folder)
        contents.update(_read(source / name, Path(name)))
    try:
        for path, content in contents.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            if not os.path.lexists(folder / path):
                with (folder / path).open("xb") as file:
                    file.write(content)
    except OSError as error:
        raise click.ClickException(
            terminal.escaped(f"cannot write to {folder}: {error.strerror}")
        ) from None
    go_there = [] if folder == Path() else [f"cd {shlex.quote(str(folder))}"]
    terminal.show(
        *terminal.facts({str(folder / name): purpose for name, purpose in purposes.items()}),
        "",
        "Next:",
        *(f"  {command}" for command in [*go_there, *starter.set_up, "foliot dev"]),
    )


def _read(source: Traversable, path: Path) -> Iterator[tuple[Path, bytes]]:
    if source.is_dir():
        for entry in source.iterdir():
            yield from _read(entry, path / entry.name)
    else:
        yield path, source.read_bytes()

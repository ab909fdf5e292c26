"""`foliot init`."""

import os
import shlex
from importlib.resources import files
from pathlib import Path

import click

from foliot.cli import terminal
from foliot.cli.develop.schema import schema_text

_SCHEMA_FILE = "workflow.schema.json"
_IGNORE_FILE = ".gitignore"
_STARTER = {
    "workflow.yaml": "the trigger and the steps",
    "handler.py": "a function for each step",
    "payload.json": "a webhook to send",
    "test_workflow.py": "tests, on a fake clock",
}


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Write a starter: workflow, handler, payload and test.

    If any of those files is already in DIR, nothing is written.
    """
    if taken := [name for name in _STARTER if os.path.lexists(folder / name)]:
        raise click.ClickException(
            f"{terminal.escaped(str(folder))} already has {', '.join(taken)}, so nothing was "
            "written. Choose another folder."
        )
    starter = files("foliot.cli") / "starter"
    contents = {name: (starter / name).read_bytes() for name in _STARTER}
    contents |= {_SCHEMA_FILE: schema_text().encode(), _IGNORE_FILE: b"__pycache__/\ninstance/\n"}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in contents.items():
            if not os.path.lexists(folder / name):
                with (folder / name).open("xb") as file:
                    file.write(content)
    except OSError as error:
        raise click.ClickException(
            terminal.escaped(f"cannot write to {folder}: {error.strerror}")
        ) from None
    terminal.show(
        *terminal.facts({str(folder / name): purpose for name, purpose in _STARTER.items()}),
        "",
        "Next:",
        *([] if folder == Path() else [f"  cd {shlex.quote(str(folder))}"]),
        "  foliot dev",
    )

"""`foliot validate`: check workflow files with no server."""

from pathlib import Path

import click


@click.command()
@click.argument(
    "files",
    nargs=-1,
    required=True,
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE...",
)
def validate(files: tuple[Path, ...]) -> None:
    """Check workflow files, or directories of them, with no server."""
    from foliot.registry import load_plugins
    from foliot.workflow_files import read_workflow_files, shown

    for file in read_workflow_files(files, load_plugins().auth_modes):
        workflow = file.workflow
        steps = "1 step" if len(workflow.steps) == 1 else f"{len(workflow.steps)} steps"
        address = f", trigger at {workflow.trigger.path}" if workflow.trigger else ""
        click.echo(f"{shown(file.path)}: valid (workflow '{workflow.id}', {steps}{address})")

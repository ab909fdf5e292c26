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
@click.option(
    "--listen", is_flag=True, help="Allow the addresses that only foliot listen has free."
)
def validate(files: tuple[Path, ...], listen: bool) -> None:
    """Check workflow files, or directories of them, with no server."""
    from foliot.extensions.registry import load_plugins
    from foliot.triggers.mounts import check_addresses
    from foliot.workflows.files import read_workflow_files, shown

    read = read_workflow_files(files, load_plugins().auth_modes)
    check_addresses((file.workflow for file in read), listen_only=listen)
    for file in read:
        workflow = file.workflow
        steps = "1 step" if len(workflow.steps) == 1 else f"{len(workflow.steps)} steps"
        address = f", trigger at {workflow.trigger.path}" if workflow.trigger else ""
        click.echo(f"{shown(file.path)}: valid (workflow '{workflow.id}', {steps}{address})")
        for warning in file.warnings:
            click.echo(f"Warning: {warning}", err=True)

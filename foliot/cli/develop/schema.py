"""`foliot schema`."""

import json

import click


@click.command()
def schema() -> None:
    """Print a JSON Schema of workflow files, for editors.

    It knows the auth modes of the plugins that are installed.
    """
    click.echo(schema_text(), nl=False)


def schema_text() -> str:
    from foliot.extensions.registry import load_plugins
    from foliot.workflows.loading.json_schema import workflow_schema

    return json.dumps(workflow_schema(load_plugins().auth_modes), indent=2) + "\n"

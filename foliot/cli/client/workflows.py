"""`foliot workflows`."""

import sys
from pathlib import Path

import click

from foliot.cli import terminal, times
from foliot.cli.client import asking, options
from foliot.cli.client.api import Api, Columns, api_command
from foliot.cli.client.exits import Exit, Stop
from foliot.common.jsontext import Json

_COLUMNS: Columns = {
    "WORKFLOW": lambda workflow: workflow["id"],
    "VERSION": lambda workflow: workflow["version"],
    "TRIGGER": lambda workflow: workflow["triggerPath"],
    "NEXT RUN": lambda workflow: workflow["nextRunAt"] and times.relative(workflow["nextRunAt"]),
    "PAUSED": lambda workflow: ", ".join(workflow["pausedSteps"]) or None,
    "DESCRIPTION": lambda workflow: workflow["description"],
}
_LIMIT_COLUMNS: Columns = {
    "LIMIT": lambda use: use["name"] or "concurrency",
    "KEY": lambda use: use["key"],
    "RUNNING": lambda use: f"{use['running']} of {use['concurrency'] or 'any'}",
    "A SECOND": lambda use: use["perSecond"] and f"{use['perSecond']:g}",
    "WAITING": lambda use: use["waiting"],
    "HELD UNTIL": lambda use: use["heldUntil"] and times.local(use["heldUntil"]),
    "NEXT RUN": lambda use: use["next"][0]["runId"] if use["next"] else None,
}


@click.group()
def workflows() -> None:
    """Register, read and delete workflows."""


@workflows.command("list")
@api_command()
@options.paged
def list_workflows(api: Api, limit: int | None) -> None:
    """List an app's workflows."""
    api.report_list(api.in_app("workflows"), _COLUMNS, "No workflows.", limit)


@workflows.command()
@api_command()
@click.argument(
    "files", nargs=-1, required=True, metavar="FILE...", type=click.Path(dir_okay=False)
)
def register(api: Api, files: tuple[str, ...]) -> None:
    """Register workflow files. Changed content is a new version."""
    sources = [(file, *_read(file)) for file in files]
    registered = []
    for file, workflow_id, source in sources:
        made = api.client.request(
            "PUT",
            api.in_app("workflows", workflow_id),
            data=source,
            content_type="application/yaml",
        )
        registered.append(made)
        if not api.as_json:
            path = made["triggerPath"]
            address = f", trigger at {api.trigger_url(path)}" if path else ""
            terminal.show(f"{file}: {made['id']} is at version {made['version']}{address}")
            for warning in made.get("warnings", ()):  # An older server sends none.
                terminal.show(f"Warning: {file}: {warning}", stderr=True)
    if api.as_json:
        terminal.show_json(registered)


@workflows.command()
@api_command()
@click.argument("workflow")
@click.option("--version", type=int, metavar="N", help="Not the latest, but this one.")
@click.option("--source", is_flag=True, help="Print the file as it was registered.")
def show(api: Api, workflow: str, version: int | None, source: bool) -> None:
    """Show a workflow and its steps."""
    found = api.get(api.in_app("workflows", workflow), version=version)
    if source and not api.as_json:
        on_screen = sys.stdout.isatty()
        written = found["source"]
        click.echo(terminal.escaped_lines(written) if on_screen else written.encode(), nl=False)
        return
    facts = {
        "Workflow": found["id"],
        "Version": f"{found['version']} of {found['latestVersion']}",
        "Description": found["description"],
        "Registered": f"{times.moment(found['createdAt'])} by {found['createdBy']}",
        "Trigger": found["triggerPath"] and api.trigger_url(found["triggerPath"]),
        "Next run": times.moment(found["nextRunAt"]),
    }
    steps = (
        _step_row(name, found["stepKinds"][name], step or {}, name in found["pausedSteps"])
        for name, step in found["definition"]["steps"].items()
    )
    api.report(found, *terminal.facts(facts), "", *terminal.table(["STEP", "KIND", "AFTER"], steps))


@workflows.command()
@api_command()
@click.argument("workflow")
@click.option("--key", metavar="VALUE", help="Only this value of the keys.")
@options.paged
def limits(api: Api, workflow: str, key: str | None, limit: int | None) -> None:
    """Show who uses a workflow's limits and concurrency, by key, and who waits."""
    address = api.in_app("workflows", workflow, "limits")
    api.report_list(address, _LIMIT_COLUMNS, "No limit is in use.", limit, key=key)


@workflows.command()
@api_command()
@click.argument("workflow")
@options.yes
def delete(api: Api, workflow: str, yes: bool) -> None:
    """Start no more runs of a workflow. Those under way go on."""
    address = api.in_app("workflows", workflow)
    asking.confirm(f"Delete {workflow} from {api.app}, with its trigger and schedule?", yes)
    api.send("DELETE", address)
    api.report({"id": workflow, "deleted": True}, f"Deleted {workflow}.")


def _read(file: str) -> tuple[str, bytes]:
    """Only the id is read here. The server judges the rest, with the plugins that it has."""
    from foliot.workflows.loading.faults import InvalidWorkflow
    from foliot.workflows.loading.reading import read_tree
    from foliot.workflows.loading.tree import MAX_FILE_BYTES
    from foliot.workflows.loading.written import as_map

    try:
        with Path(file).open("rb") as opened:
            source = opened.read(MAX_FILE_BYTES + 1)
        workflow_id = as_map(read_tree(source)[0].value).get("id")
    except OSError as error:
        raise Stop(f"{file}: cannot be read: {error.strerror}", Exit.REFUSED) from None
    except InvalidWorkflow as error:
        raise Stop(f"{file}:\n{error}", Exit.REFUSED) from None
    if not isinstance(workflow_id, str):
        raise Stop(f"{file}: a workflow needs an 'id', as text.", Exit.REFUSED)
    return workflow_id, source


def _step_row(name: str, kind: str, step: Json, paused: bool) -> list[terminal.Cell]:
    kind = step.get("dispatch", "push") if kind == "task" else kind
    kind += ", for each" * ("for_each" in step)
    after = step.get("depends_on", [])
    return [
        name,
        terminal.line(kind, ", ", terminal.status("paused")) if paused else kind,
        (after if isinstance(after, str) else ", ".join(after)) or None,
    ]

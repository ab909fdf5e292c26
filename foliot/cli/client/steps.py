"""`foliot steps`."""

import click

from foliot.cli import terminal, times
from foliot.cli.client import options
from foliot.cli.client.api import Api, Columns, api_command, given, path
from foliot.cli.client.exits import Exit, Stop, code_for, message_of
from foliot.cli.variables import VariableOption
from foliot.common.jsontext import Json
from foliot_sdk import ApiError, FoliotError

_PAUSE_COLUMNS: Columns = {
    "APP": lambda pause: pause["appId"],
    "WORKFLOW": lambda pause: pause["workflow"],
    "STEP": lambda pause: pause["step"],
    "HELD": lambda pause: pause["backlog"],
    "SINCE": lambda pause: times.relative(pause["at"]),
    "BY": lambda pause: pause["actor"],
    "REASON": lambda pause: pause["reason"],
}

_in_apps = options.together(
    api_command(app_option=False),
    click.option(
        "--app",
        "app_ids",
        metavar="APP",
        multiple=True,
        cls=VariableOption,
        envvar="FOLIOT_APP",
        help="Repeat it for several apps. [FOLIOT_APP]",
    ),
)
_one_step = options.together(
    _in_apps,
    click.argument("workflow"),
    click.argument("step"),
    click.option("--all-apps", is_flag=True, help="In every app that has this step."),
    options.reason(),
)


@click.group()
def steps() -> None:
    """Pause and resume a step, in one app or several."""


@steps.command()
@_one_step
def pause(api: Api, **arguments: Json) -> None:
    """Start no attempt of a step, in any run."""
    _switch(api, "pause", **arguments)


@steps.command()
@_one_step
def resume(api: Api, **arguments: Json) -> None:
    """Let a paused step's tasks start again."""
    _switch(api, "resume", **arguments)


@steps.command()
@_in_apps
def paused(api: Api, app_ids: tuple[str, ...]) -> None:
    """List the paused steps of these apps, or of all."""
    pauses: list[Json] = []
    for app_id in app_ids or _every_app(api):
        health = api.get(path("apps", app_id, "health"))
        pauses += ({"appId": app_id, **pause} for pause in health["pauses"])
        if health["morePauses"]:
            terminal.note(f"{app_id} has more paused steps than these.")
    api.report_table(pauses, _PAUSE_COLUMNS, "No step is paused.")


def _every_app(api: Api) -> list[str]:
    ids = api.app_ids()
    return [api.app] if ids is None else ids


def _switch(
    api: Api,
    verb: str,
    app_ids: tuple[str, ...],
    workflow: str,
    step: str,
    all_apps: bool,
    reason: str | None,
) -> None:
    """One app's refusal stops no other: in an outage, each that can be paused should be."""
    results: list[Json] = []
    failures = []
    for app_id in _every_app(api) if all_apps else dict.fromkeys(app_ids or [api.app]):
        address = path("apps", app_id, "workflows", workflow, "steps", step, verb)
        try:
            results.append({"appId": app_id, **api.send("POST", address, given(reason=reason))})
        except FoliotError as error:
            if not (all_apps and isinstance(error, ApiError) and error.status == 404):
                results.append({"appId": app_id, "error": message_of(error)})
                failures.append(error)
    if not results:
        raise Stop(f"No app has a step {step} in a workflow {workflow}.", Exit.NOT_FOUND)
    columns: Columns = {
        "APP": lambda result: result["appId"],
        f"{workflow}/{step}": lambda result: (
            terminal.text(f"not {verb}d: {result['error']}", "red")
            if "error" in result
            else terminal.status(f"{verb}d")
        ),
    }
    api.report_table(results, columns, "", wrap=True)
    if failures:
        raise click.exceptions.Exit(code_for(failures[0]))

"""`foliot runs`."""

import click

from foliot.cli import terminal, times
from foliot.cli.client import asking, options
from foliot.cli.client.api import Api, Columns, api_command, given
from foliot.cli.client.exits import Exit, Stop
from foliot.cli.client.runs import history, repairs, timeline
from foliot.cli.client.runs.finding import (
    address_of,
    find_run,
    listed_id,
    runs_in_reach,
    with_outputs,
)
from foliot.cli.client.runs.watching import wait_for_output, watch_run
from foliot.common.jsontext import Json
from foliot_sdk.client.transport import members

_EVENT_COLUMNS: Columns = {
    "WHEN": lambda event: times.local(event["at"]),
    "STEP": history.subject,
    "WHAT": history.happening,
}
_ITEM_COLUMNS: Columns = {
    "INDEX": lambda item: item["index"],
    "STATUS": lambda item: terminal.status(item["status"]),
    "ITEM": lambda item: terminal.brief(item["item"], 32),
    "": timeline.outcome,
}
_CALL_COLUMNS: Columns = {
    "CALL": timeline.call_name,
    "KIND": lambda call: call["kind"],
    "STATUS": lambda call: terminal.status(call["status"]),
    "TOOK": timeline.took,
    "": timeline.outcome,
}
_STEP_STATUSES = ("pending", "waiting", "running", "completed", "failed", "skipped", "cancelled")

_one_run = options.together(api_command(), click.argument("run"))
_timeout = click.option(
    "--timeout", type=options.seconds, metavar="TIME", help="Stop watching after, say, 90s or 5m."
)


@click.group(commands=repairs.COMMANDS)
def runs() -> None:
    """Start, find, follow and repair runs.

    RUN is a run's id, the last 8 characters of a recent one's, or 'last'.
    """


@runs.command("list")
@api_command()
@options.run_filters
@options.paged
def list_runs(api: Api, filters: dict[str, Json], limit: int | None) -> None:
    """List runs, newest first: of one app, or of all."""
    columns: Columns = {
        "RUN": lambda run: listed_id(run["id"]),
        **({} if api.named_app else {"APP": lambda run: run["appId"]}),
        "WORKFLOW": lambda run: run["workflow"],
        "KEY": lambda run: run["key"],
        "STATUS": timeline.run_status,
        "STARTED": lambda run: times.relative(run["createdAt"]),
        "": timeline.run_summary,
    }
    none = "No runs match." if filters else "No runs."
    api.report_list(runs_in_reach(api), columns, none, limit, **filters)


@runs.command()
@api_command()
@click.option("--every", type=options.seconds, metavar="TIME", help="An interval's length. [1h]")
@click.option("--intervals", type=int, metavar="N", help="How many, up to now. [24]")
def counts(api: Api, every: int | None, intervals: int | None) -> None:
    """Count the runs that began in each recent interval, by status."""
    found = api.get("/runs/counts", intervalSeconds=every, intervals=intervals, appId=api.named_app)
    rows = (
        [times.local(interval["startsAt"]), *(interval[s] or None for s in options.RUN_STATUSES)]
        for interval in found["intervals"]
    )
    api.report(found, *terminal.table(["FROM", *map(str.upper, options.RUN_STATUSES)], rows))
    if found["cutAt"]:
        terminal.note(f"There were too many to count before {times.local(found['cutAt'])}.")


@runs.command()
@api_command()
@click.argument("workflow")
@options.json_option("--params", "The run's parameters.")
@click.option("--idempotency-key", help="If a run has this key, show it and start none.")
@click.option("--watch", is_flag=True, help="Follow the run until it ends.")
@click.option("--wait", is_flag=True, help="Wait until it ends, and print only its output.")
@_timeout
def start(
    api: Api,
    workflow: str,
    params: Json,
    idempotency_key: str | None,
    watch: bool,
    wait: bool,
    timeout: int | None,
) -> None:
    """Start a run, and print its id."""
    if watch and wait:
        raise click.UsageError("Give either --watch or --wait.")
    body = given(workflow=workflow, params=params, idempotencyKey=idempotency_key)
    run = api.send("POST", api.in_app("runs"), body)
    if wait:
        wait_for_output(api, run, timeout)
        return
    if not (watch or timeout is not None):
        api.report(with_outputs(api, run) if api.as_json else run, run["id"])
        return
    terminal.note(f"Watching run {run['id']}")
    watch_run(api, run, timeout)


@runs.command()
@_one_run
def show(api: Api, run: str) -> None:
    """Show a run's steps on a timeline, and why any waits."""
    found = find_run(api, run)
    api.report(with_outputs(api, found) if api.as_json else found, *timeline.run_lines(found))


@runs.command()
@_one_run
@_timeout
def watch(api: Api, run: str, timeout: int | None) -> None:
    """Follow a run until it ends. Exits with 0 if it completed."""
    watch_run(api, find_run(api, run), timeout)


@runs.command("history")
@_one_run
def list_history(api: Api, run: str) -> None:
    """List what happened to a run, oldest first."""
    events = list(api.items(address_of(find_run(api, run), "history")))
    api.report_table(events, _EVENT_COLUMNS, "Nothing yet.", wrap=True)


@runs.command()
@_one_run
@click.argument("step")
@click.option("--status", type=click.Choice(_STEP_STATUSES))
@options.paged
def items(api: Api, run: str, step: str, status: str | None, limit: int | None) -> None:
    """List the items of a for_each step."""
    address = address_of(find_run(api, run), "steps", step, "items")
    api.report_list(address, _ITEM_COLUMNS, "No items.", limit, status=status)


@runs.command()
@_one_run
@click.argument("step")
@click.option("--index", type=int, metavar="N", help="Those of this item.")
@options.paged
def calls(api: Api, run: str, step: str, index: int | None, limit: int | None) -> None:
    """List the calls of a step, in the order that they were made."""
    address = address_of(find_run(api, run), "steps", step, "calls")
    api.report_list(address, _CALL_COLUMNS, "No calls.", limit, index=index)


@runs.command()
@_one_run
@click.argument("step", required=False)
def output(api: Api, run: str, step: str | None) -> None:
    """Print the whole of a step's output, or else the run's, as JSON."""
    found = find_run(api, run)
    if step is not None:
        found = api.get(address_of(found, "steps", step, "output"))
    elif found["status"] != "completed":
        raise Stop(f"The run is {found['status']}, so it has no output.", Exit.CONFLICT)
    terminal.show_json(found["output"])


@runs.command()
@_one_run
@repairs.SIGNAL.arguments
@click.option("--wait-id", metavar="ID", help="Refuse unless this very wait takes it.")
@options.reason()
def signal(api: Api, run: str, name: str, **rest: Json) -> None:
    """Send a run a signal, for a wait to take now or later."""
    found = find_run(api, run)
    reply = api.send("POST", address_of(found, "signals", name), members(**rest))
    api.report(reply, f"Sent {name} to run {found['id']}.")


@runs.command()
@_one_run
@repairs.PURGE.arguments
@options.yes
def purge(api: Api, run: str, deliveries: bool | None, yes: bool) -> None:
    """Delete an ended run and its history, for good."""
    found = find_run(api, run)
    named = f"the {found['status']} run {found['id']} of {found['workflow']}"
    if deliveries:
        named += ", with its deliveries"
    asking.confirm(f"Delete {named}, for good?", yes)
    api.send("DELETE", address_of(found), {"deliveries": True} if deliveries else None)
    api.report({"id": found["id"], "deleted": True}, f"Deleted {named}.")

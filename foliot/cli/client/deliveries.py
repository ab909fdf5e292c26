"""`foliot deliveries`."""

import base64
import sys

import click
from rich.text import Text

from foliot.cli import terminal, times
from foliot.cli.client import asking, options
from foliot.cli.client.api import Api, Columns, api_command
from foliot.cli.client.exits import Exit, Stop
from foliot.cli.client.runs.finding import find_run, listed_id
from foliot.common.jsontext import Json

_OUTCOMES = ("accepted", "applied", "ignored", "deduplicated", "rejected", "forbidden")
_COLUMNS: Columns = {
    "DELIVERY": lambda delivery: delivery["id"],
    "WORKFLOW": lambda delivery: delivery["workflow"],
    "OUTCOME": lambda delivery: terminal.status(delivery["outcome"]),
    "WHEN": lambda delivery: times.relative(delivery["at"]),
    "RUN": lambda delivery: delivery["runId"] and listed_id(delivery["runId"]),
    "": lambda delivery: delivery["reason"] or "",
}

_one_delivery = options.together(api_command(), click.argument("delivery"))


@click.group()
def deliveries() -> None:
    """Read, replay and erase what came to an app's triggers."""


@deliveries.command("list")
@api_command()
@click.option("--workflow")
@click.option("--outcome", type=click.Choice(_OUTCOMES))
@click.option("--run", metavar="RUN", help="Those that led to this run.")
@click.option("--event-id", "eventId", metavar="ID", help="The copies of the event with this ID.")
@click.option("--replay-of", "replayOf", metavar="DELIVERY", help="The replays of this one.")
@options.paged
def list_deliveries(api: Api, run: str | None, limit: int | None, **filters: str | None) -> None:
    """List deliveries and what became of them, newest first. Without --app, of every app."""
    if run is not None:
        found = find_run(api, run)
        api.app, filters["runId"] = found["appId"], found["id"]
    if run is not None or api.named_app:
        api.report_list(api.in_app("deliveries"), _COLUMNS, "No deliveries.", limit, **filters)
    else:
        columns: Columns = {"APP": lambda delivery: delivery["appId"]}
        columns = {**columns, **_COLUMNS} if len(api.app_ids() or ()) > 1 else _COLUMNS
        api.report_list("/deliveries", columns, "No deliveries.", limit, **filters)


@deliveries.command()
@_one_delivery
@click.option("--body", is_flag=True, help="Print only its body, as it came.")
def show(api: Api, delivery: str, body: bool) -> None:
    """Show a delivery, with its headers and body."""
    found = api.get(api.in_app("deliveries", delivery))
    kept = found["body"]
    if api.as_json or not body:
        headers = terminal.facts(found["headers"] or {})
        content: list[terminal.Cell] = ["", *headers, "", *kept.splitlines()] if kept else []
        api.report(found, *_lines(found), *content)
    elif kept is None:
        raise Stop("Only a delivery that was verified keeps its body.", Exit.NOT_FOUND)
    elif sys.stdout.isatty():
        click.echo(terminal.escaped_lines(kept))
    else:
        is_text = found["bodyEncoding"] == "utf-8"
        click.echo(kept.encode() if is_text else base64.b64decode(kept), nl=False)


@deliveries.command()
@_one_delivery
def replay(api: Api, delivery: str) -> None:
    """Put a delivery through today's trigger again."""
    replayed = api.send("POST", api.in_app("deliveries", delivery, "replay"))
    api.report(replayed, *_lines(replayed))
    if replayed["outcome"] == "rejected":
        raise click.exceptions.Exit(Exit.WORK_FAILED)


@deliveries.command()
@_one_delivery
@options.yes
def delete(api: Api, delivery: str, yes: bool) -> None:
    """Erase a delivery, with its headers and body, for good."""
    address = api.in_app("deliveries", delivery)
    found = api.get(address)
    named = f"the {found['outcome']} delivery {found['id']} of {found['workflow']}"
    asking.confirm(f"Delete {named}, for good?", yes)
    api.send("DELETE", address)
    api.report({"id": found["id"], "deleted": True}, f"Deleted {named}.")


def _lines(delivery: Json) -> list[Text]:
    follow_up = delivery["followUp"] or {}
    replays = (f"{replay['id']} ({replay['outcome']})" for replay in delivery["replays"])
    return terminal.facts(
        {
            "Delivery": delivery["id"],
            "Workflow": delivery["workflow"],
            "Address": delivery["path"],
            "Event": delivery["eventId"],
            "When": times.moment(delivery["at"]),
            "Outcome": terminal.status(delivery["outcome"]),
            "Reason": delivery["reason"],
            "Run": delivery["runId"],
            "Runs reached": str(follow_up["runs"]) if follow_up else None,
            "Bulk job": follow_up.get("bulkJobId"),
            "Replay of": delivery["replayOf"],
            "Replays": ", ".join(replays) or None,
            "Event took effect": {True: "yes", False: "no"}.get(delivery.get("eventTookEffect")),
        }
    )

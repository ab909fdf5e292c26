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

_OUTCOMES = ("accepted", "ignored", "deduplicated", "rejected", "forbidden")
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
@options.paged
def list_deliveries(api: Api, run: str | None, limit: int | None, **filters: str | None) -> None:
    """List deliveries and what became of them, newest first."""
    if run is not None:
        found = find_run(api, run)
        api.app, filters["runId"] = found["appId"], found["id"]
    api.report_list(api.in_app("deliveries"), _COLUMNS, "No deliveries.", limit, **filters)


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
    return terminal.facts(
        {
            "Delivery": delivery["id"],
            "Workflow": delivery["workflow"],
            "Address": delivery["path"],
            "When": times.moment(delivery["at"]),
            "Outcome": terminal.status(delivery["outcome"]),
            "Reason": delivery["reason"],
            "Run": delivery["runId"],
            "Replay of": delivery["replayOf"],
        }
    )

"""`foliot keys`."""

import click

from foliot.cli import terminal, times
from foliot.cli.client import asking, options
from foliot.cli.client.api import Api, Columns, api_command, given

_COLUMNS: Columns = {
    "KEY": lambda key: key["id"],
    "SCOPE": lambda key: key["scope"],
    "LAST USED": lambda key: times.relative(key["lastUsedAt"]) if key["lastUsedAt"] else "never",
    "EXPIRES": lambda key: times.relative(key["expiresAt"]) if key["expiresAt"] else "never",
    "MADE BY": lambda key: key["createdBy"],
    "NAME": lambda key: key["name"],
}


@click.group()
def keys() -> None:
    """Further keys of an app, each for one job."""


@keys.command("list")
@api_command()
@options.paged
def list_keys(api: Api, limit: int | None) -> None:
    """List them, with when each was last used."""
    api.report_list(api.in_app("keys"), _COLUMNS, "No scoped keys.", limit)


@keys.command()
@api_command()
@click.argument("name")
@click.option(
    "--scope",
    type=click.Choice(["read", "start", "work", "deploy"]),
    required=True,
    help="Read; start, read and signal runs; answer tasks; or change workflows and schedules.",
)
@click.option(
    "--expires", type=options.future_time, metavar="TIME", help="A date, or 90d from now. [never]"
)
@options.reason()
def create(api: Api, name: str, scope: str, expires: str | None, reason: str | None) -> None:
    """Make a key, and print it this once."""
    body = given(name=name, scope=scope, expiresAt=expires, reason=reason)
    made = api.send("POST", api.in_app("keys"), body)
    api.report(made, made["apiKey"])
    terminal.note(f"Made {made['id']} in {api.app}. Keep the key: it cannot be shown again.")


@keys.command()
@api_command()
@click.argument("key_id", metavar="ID")
@options.reason()
@options.yes
def delete(api: Api, key_id: str, reason: str | None, yes: bool) -> None:
    """Delete a key, by its id in the list."""
    if key_id.startswith("fol_"):  # It would go into an address, and so into a proxy's log.
        raise click.UsageError("That is the key itself. Give its id, from: foliot keys list")
    address = api.in_app("keys", key_id)
    asking.confirm(f"Delete {key_id} from {api.app}? It stops working at once.", yes)
    api.send("DELETE", address, given(reason=reason))
    api.report({"id": key_id, "deleted": True}, f"Deleted {key_id}.")

"""`foliot secrets`."""

import click

from foliot.cli import times
from foliot.cli.client import asking, options
from foliot.cli.client.api import Api, Columns, api_command, given

_COLUMNS: Columns = {
    "NAME": lambda secret: secret["name"],
    "SET": lambda secret: times.relative(secret["updatedAt"]),
    "BY": lambda secret: secret["updatedBy"],
    "ROLLOVER ENDS": lambda secret: (
        secret["rolloverEndsAt"] and times.relative(secret["rolloverEndsAt"])
    ),
    "USED BY": lambda secret: ", ".join(secret["usedBy"]) or None,
}


@click.group()
def secrets() -> None:
    """The secrets that an app's triggers verify with."""


@secrets.command("list")
@api_command()
@options.paged
def list_secrets(api: Api, limit: int | None) -> None:
    """List their names. A value is never shown."""
    api.report_list(api.in_app("trigger-secrets"), _COLUMNS, "No secrets.", limit)


# Extra arguments are taken only to be refused, because click's own refusal would repeat them.
@secrets.command("set", context_settings={"allow_extra_args": True})
@api_command()
@click.argument("name")
@click.option(
    "--rollover", type=options.seconds, metavar="TIME", help="How long the old value verifies too."
)
@options.reason()
def set_secret(api: Api, name: str, rollover: int | None, reason: str | None) -> None:
    """Set a secret, from a prompt or standard input."""
    if click.get_current_context().args or "=" in name:
        raise click.UsageError(
            "Give only the name. The value is asked for, or read from standard input, so that it "
            "stays out of your shell's history."
        )
    address = api.in_app("trigger-secrets", name)
    value = asking.secret(f"Value of {name}")
    api.send("PUT", address, given(value=value, rolloverSeconds=rollover, reason=reason))
    api.report({"name": name}, f"Set {name} in {api.app}.")


@secrets.command()
@api_command()
@click.argument("name")
@options.reason()
@options.yes
def delete(api: Api, name: str, reason: str | None, yes: bool) -> None:
    """Delete a secret."""
    address = api.in_app("trigger-secrets", name)
    asking.confirm(
        f"Delete {name} from {api.app}? Triggers that use it will refuse everything.", yes
    )
    api.send("DELETE", address, given(reason=reason))
    api.report({"name": name, "deleted": True}, f"Deleted {name}.")

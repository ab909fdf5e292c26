"""`foliot apps`."""

import shlex

import click
from rich.text import Text

from foliot.cli import terminal, times
from foliot.cli.client import asking, options
from foliot.cli.client.api import Api, Columns, api_command, given, path
from foliot.cli.client.health import health_lines
from foliot.cli.variables import VariableArgument
from foliot.common.jsontext import Json

APP_COLUMNS: Columns = {
    "APP": lambda app: app["id"],
    "NAME": lambda app: app["name"],
    "WORKSPACE": lambda app: app["workspaceId"],
    "HANDLER": lambda app: app["handlerBaseUrl"],
}
_AUDIT_COLUMNS: Columns = {
    "WHEN": lambda entry: times.local(entry["at"]),
    "ACTION": lambda entry: entry["action"],
    "OF": lambda entry: _subject(entry),
    # A person can take any name, an operator token's included.
    "KIND": lambda entry: entry["actorKind"],
    "BY": lambda entry: entry["actorName"],
    "REASON": lambda entry: entry["reason"],
}

_one_app = options.together(
    api_command(app_option=False),
    click.argument("app_id", metavar="APP", cls=VariableArgument, envvar="FOLIOT_APP"),
)
_settings = options.together(
    click.option("--handler-url", metavar="URL", help="Where its tasks are pushed."),
    click.option("--description"),
)


@click.group()
def apps() -> None:
    """Apps, their health and their credentials."""


@apps.command("list")
@api_command(app_option=False)
def list_apps(api: Api) -> None:
    """List the apps that the token reaches."""
    api.report_table(api.get("/apps")["items"], APP_COLUMNS, "No apps.")


@apps.command()
@api_command(app_option=False)
@click.argument("name")
@_settings
@click.option("--workspace", metavar="ID", help="Make it there, under a generated id.")
def create(
    api: Api, name: str, handler_url: str | None, description: str | None, workspace: str | None
) -> None:
    """Register an app, and show its API key this once."""
    address = "/apps" if workspace is None else path("workspaces", workspace, "apps")
    body = given(name=name, handlerBaseUrl=handler_url, description=description)
    app = api.send("POST", address, body)
    api.report(app, *_app_lines(app))
    terminal.note("Keep the API key: it cannot be shown again.")


@apps.command()
@_one_app
def show(api: Api, app_id: str) -> None:
    """Show an app."""
    app = api.get(path("apps", app_id))
    api.report(app, *_app_lines(app))


@apps.command()
@_one_app
@_settings
def update(api: Api, app_id: str, handler_url: str | None, description: str | None) -> None:
    """Change an app's settings. An empty value removes one."""
    changes = given(handlerBaseUrl=handler_url, description=description)
    if not changes:
        raise click.UsageError("Give --handler-url, --description or both.")
    app = api.send("PATCH", path("apps", app_id), {k: v or None for k, v in changes.items()})
    api.report(app, *_app_lines(app))


@apps.command()
@_one_app
def health(api: Api, app_id: str) -> None:
    """Show an app's backlog, pauses and grouped failures."""
    found = api.get(path("apps", app_id, "health"))
    api.report(found, *health_lines(found))


@apps.command()
@_one_app
@options.reason(default="foliot apps env")
@click.option("--rotate-key", is_flag=True, help="Also replace the API key, and print the new one.")
@options.yes
def env(api: Api, app_id: str, reason: str, rotate_key: bool, yes: bool) -> None:
    """Print a handler's settings, for a shell to load.

    The credential history records that the signing secret was shown. An API key, which pull workers
    need, cannot be read back: --rotate-key makes a new one.
    """
    if rotate_key:
        _confirm_new_key(app_id, yes)
    revealed = api.send(
        "POST", path("apps", app_id, "signing-secret", "reveal"), {"reason": reason}
    )
    settings = {
        "FOLIOT_URL": api.url,
        "FOLIOT_APP": app_id,
        "FOLIOT_SIGNING_SECRET": revealed["signingSecret"],
    }
    if rotate_key:
        settings["FOLIOT_TOKEN"] = _new_key(api, app_id, reason)["apiKey"]
    if api.as_json:
        terminal.show_json(settings)
        return
    # Never styled, since a shell reads it.
    for name, value in settings.items():
        click.echo(f"export {name}={shlex.quote(value)}")


@apps.command("rotate-key")
@_one_app
@options.reason(required=True)
@options.yes
def rotate_api_key(api: Api, app_id: str, reason: str, yes: bool) -> None:
    """Replace an app's API key at once, and print the new one."""
    _confirm_new_key(app_id, yes)
    made = _new_key(api, app_id, reason)
    api.report(made, made["apiKey"])


@apps.command("rotate-secret")
@_one_app
@options.reason(required=True)
@click.option(
    "--rollover", type=options.seconds, metavar="TIME", help="How long the old one signs too. [1d]"
)
@options.yes
def rotate_secret(api: Api, app_id: str, reason: str, rollover: int | None, yes: bool) -> None:
    """Replace the secret that an app's pushes are signed with."""
    asking.confirm(f"Replace the signing secret of {app_id}? Its handler needs the new one.", yes)
    body = given(reason=reason, rolloverSeconds=rollover)
    done = api.send("POST", path("apps", app_id, "signing-secret", "rotate"), body)
    api.report(
        done,
        f"The old secret signs too until {times.moment(done['rolloverEndsAt'])}.",
        f"For the new one: foliot apps env {app_id}",
    )


@apps.command()
@_one_app
@options.paged
def audit(api: Api, app_id: str, limit: int | None) -> None:
    """List what was done with an app's credentials."""
    api.report_list(path("apps", app_id, "audit"), _AUDIT_COLUMNS, "Nothing yet.", limit)


@apps.command()
@api_command()
@click.argument("actors", metavar="ACTOR...", nargs=-1, required=True)
def who(api: Api, actors: tuple[str, ...]) -> None:
    """Name the members and keys that history knows as user:... or app:..."""
    columns: Columns = {"ACTOR": lambda each: each["actor"], "NAME": lambda each: each["name"]}
    named = [api.get(api.in_app("actors"), actor=actor)["items"][0] for actor in actors]
    api.report_table(named, columns, "Nobody.")


def _subject(entry: Json) -> str | None:
    key = entry.get("key")
    if not key:
        subject: str | None = entry["subject"]
        return subject
    use = f"last used {times.relative(key['lastUsedAt'])}" if key["lastUsedAt"] else "never used"
    return f"{key['name']} ({key['scope']}, {use})"


def _confirm_new_key(app_id: str, yes: bool) -> None:
    asking.confirm(f"Replace the API key of {app_id}? The present one stops working at once.", yes)


def _new_key(api: Api, app_id: str, reason: str) -> Json:
    return api.send("POST", path("apps", app_id, "api-key", "rotate"), {"reason": reason})


def _app_lines(app: Json) -> list[Text]:
    return terminal.facts(
        {
            "App": app["id"],
            "Name": app["name"],
            "Workspace": app["workspaceId"],
            "Handler": app["handlerBaseUrl"] or "none",
            "Description": app["description"],
            "API key": app.get("apiKey"),
        }
    )

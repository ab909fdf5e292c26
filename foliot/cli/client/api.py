"""What every client command starts from: the server, the credential and the app."""

import functools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any
from urllib.parse import quote, urlsplit

import click

from foliot.cli import instance, terminal
from foliot.cli.client.exits import Exit, Stop, code_for, message_of
from foliot.cli.terminal import Cell
from foliot.cli.variables import VariableOption
from foliot.common.environment import damage
from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot_sdk import ApiError, Client, FoliotError

Command = Callable[..., None]
Columns = Mapping[str, Callable[[Json], Cell]]

LARGEST_PAGE = 500


def path(*segments: str) -> str:
    for segment in segments:
        # Any of these would make the address of something else.
        if segment in ("", ".", "..") or "/" in segment:
            raise Stop(f"{quoted(segment)} is not a name or an id.", Exit.USAGE)
    return "".join(f"/{quote(segment, safe='')}" for segment in segments)


def given(**members: Json) -> dict[str, Json]:
    return {name: value for name, value in members.items() if value is not None}


class Api:
    def __init__(self, url: str | None, app: str | None, as_json: bool) -> None:
        folder = instance.instance_folder()
        dev = instance.running_dev(folder)
        self.url = (url or (dev.url if dev else instance.DEFAULT_URL)).strip().rstrip("/")
        self.as_json = as_json
        self.named_app = app
        self._dev_app = dev.app if dev and dev.answers_at(self.url) else None
        # Quotes stay, since a token may have them.
        token = os.environ.get("FOLIOT_TOKEN", "").strip() or None
        self.token_source = "FOLIOT_TOKEN" if token else f"the token in {folder}"
        if token and (cause := damage(token)):
            self.token_source += f", which {cause}"
        if token is None and instance.is_local(self.url):
            token = instance.generated_token(folder)
        if token is None:
            raise Stop(
                f"No token for {self.url}. Set FOLIOT_TOKEN to an operator token or an app's API "
                "key. For a server on this machine, the folder that it was started in will do.",
                Exit.NOT_ALLOWED,
            )
        try:
            self.client = Client(self.url, token)
        except FoliotError as error:
            raise Stop(str(error), Exit.USAGE) from None

    @functools.cached_property
    def app(self) -> str:
        if chosen := self.named_app or self._dev_app:
            return chosen
        ids = self.app_ids()
        if ids is None:
            raise Stop("Say which app, with --app or FOLIOT_APP.", Exit.USAGE)
        if len(ids) == 1:
            return ids[0]
        if not ids:
            raise Stop("There is no app yet. Make one: foliot apps create NAME", Exit.NOT_FOUND)
        listed = ", ".join(ids[:10]) + (", …" if len(ids) > 10 else "")
        raise Stop(f"Say which app, with --app or FOLIOT_APP: {listed}", Exit.USAGE)

    def app_ids(self) -> list[str] | None:
        """Of those that the token reaches. None if it may not list them, like a scoped key."""
        try:
            return [app["id"] for app in self.get("/apps")["items"]]
        except ApiError as error:
            if error.status == 403 and error.code == "forbidden":
                return None
            raise

    def in_app(self, *segments: str) -> str:
        return path("apps", self.app, *segments)

    def trigger_url(self, trigger_path: str) -> str:
        """Under a prefix, the server's URL ends with it and the path begins with it."""
        prefix = urlsplit(self.url).path
        is_in_both = trigger_path.startswith(f"{prefix}/")
        return self.url + (trigger_path.removeprefix(prefix) if is_in_both else trigger_path)

    def get(self, address: str, **query: Json) -> Json:
        return self.client.request("GET", address, query=given(**query))

    def send(self, method: str, address: str, body: Json = None) -> Json:
        return self.client.request(method, address, json=body)

    def items(self, address: str, page_size: int = LARGEST_PAGE, **query: Json) -> Iterator[Json]:
        return iter(self.client.pages(address, given(limit=page_size, **query)))

    def report(self, value: Json, *lines: Cell) -> None:
        """The value for a program, or the lines for a person."""
        if self.as_json:
            terminal.show_json(value)
        else:
            terminal.show(*lines)

    def report_table(
        self, items: Sequence[Json], columns: Columns, none: str, *, wrap: bool = False
    ) -> None:
        if not items and not self.as_json:
            terminal.note(none)
            return
        rows = ([cell(item) for cell in columns.values()] for item in items)
        self.report(
            items, *([] if self.as_json else terminal.table(list(columns), rows, wrap=wrap))
        )

    def report_list(
        self, address: str, columns: Columns, none: str, limit: int | None, **query: Json
    ) -> None:
        wanted = None if limit is None else limit + 1
        page_size = min(wanted or LARGEST_PAGE, LARGEST_PAGE)
        items = list(islice(self.items(address, page_size, **query), wanted))
        self.report_table(items[:limit], columns, none)
        if len(items) == wanted:
            terminal.note("There are more. Raise --limit, or use --all.")


def api_command(*, app_option: bool = True) -> Callable[[Command], Command]:
    """Adds the shared options, passes an `Api` first, and turns failures into exit codes."""

    def decorate(function: Command) -> Command:
        @functools.wraps(function)
        def command(url: str | None, as_json: bool, app: str | None = None, **rest: Any) -> None:
            api = Api(url, app, as_json)
            try:
                function(api, **rest)
            except FoliotError as error:
                message = message_of(error)
                if isinstance(error, ApiError) and error.status == 401:
                    message = f"{api.url} does not accept {api.token_source}. {message}"
                raise Stop(message, code_for(error)) from None
            except UnicodeEncodeError:
                raise Stop("An argument is not UTF-8 text.", Exit.USAGE) from None
            except (KeyError, TypeError) as error:
                # Replies are read without a schema, so this is how a stranger's shows itself.
                raise Stop(
                    f"The reply from {api.url} is not what this command expects ({error!r}). "
                    "Check that the address is Foliot's, and that both are of the same release.",
                    Exit.UNAVAILABLE,
                ) from None
            except (KeyboardInterrupt, click.Abort):  # At a question, click raises the second.
                raise click.exceptions.Exit(Exit.INTERRUPTED) from None

        options = [
            click.option("--json", "as_json", is_flag=True, help="Print JSON."),
            click.option(
                "--url",
                cls=VariableOption,
                envvar="FOLIOT_URL",
                metavar="URL",
                help="The server. [FOLIOT_URL]",
            ),
        ]
        if app_option:
            options.append(
                click.option(
                    "--app",
                    cls=VariableOption,
                    envvar="FOLIOT_APP",
                    metavar="APP",
                    help="The app. [FOLIOT_APP]",
                )
            )
        return functools.reduce(lambda wrapped, option: option(wrapped), options, command)

    return decorate

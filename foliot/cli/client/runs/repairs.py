"""The repairs, which `foliot runs` makes to one run and `foliot bulk` to many."""

from collections.abc import Iterator
from dataclasses import dataclass

import click
from rich.text import Text

from foliot.cli import terminal
from foliot.cli.client import asking, options
from foliot.cli.client.api import Api, api_command
from foliot.cli.client.runs import plans, timeline
from foliot.cli.client.runs.finding import address_of, find_run
from foliot.cli.terminal import Cell, brief, line
from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot_sdk.client.transport import members


@dataclass(frozen=True)
class Action:
    name: str
    purpose: str
    arguments: options.Decorator

    @property
    def verb(self) -> str:
        return "Edit the state of" if self.name == "edit-state" else self.name.capitalize()


def _joined_indexes(context: click.Context, _: click.Parameter, typed: tuple[str, ...]) -> Json:
    try:
        return options.indexes(",".join(typed)) if typed else None
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _call(purpose: str) -> options.Decorator:
    return click.option("--call", type=options.call, metavar="NAME[:N]", help=purpose)


_drop_signals = click.option(
    "--drop-signals", is_flag=True, default=None, help="Forget signals that no wait has taken."
)

REPAIRS = [
    Action(
        "cancel",
        "End {}, with open steps and children, and undo what was done.",
        click.option(
            "--undo/--no-undo", default=None, help="--no-undo ends it at once, and undoes no more."
        ),
    ),
    Action(
        "redrive",
        "Start the failed and cancelled steps of {} afresh.",
        options.together(
            click.option(
                "--version", type=options.version, metavar="N|latest", help="Move to this version."
            ),
            _drop_signals,
        ),
    ),
    Action(
        "rewind",
        "Run STEP of {} again, and all after it.",
        options.together(
            click.argument("step"),
            _call("Keep the calls before this one."),
            click.option("--index", type=int, metavar="N", help="The item that made that call."),
            _drop_signals,
        ),
    ),
    Action(
        "skip",
        "Let {} go on as if STEP had completed.",
        options.together(
            click.argument("step"),
            options.json_option("--output", "What later steps see as its output."),
            click.option(
                "--index",
                multiple=True,
                callback=_joined_indexes,
                metavar="N[,N]|failed",
                help="Skip only these items.",
            ),
            _call("Skip only this call, which returns the output."),
        ),
    ),
    Action(
        "edit-state",
        "Apply a JSON Merge Patch to the state of {}.",
        options.together(
            options.json_option("--patch", "A null removes its key.", required=True),
            click.option(
                "--state-version", type=int, metavar="N", help="Refuse unless it is this one."
            ),
        ),
    ),
]
SIGNAL = Action(
    "signal",
    "Send the signal NAME to {}.",
    options.together(
        click.argument("name"),
        options.json_option("--payload", "What the wait gives as its payload."),
        click.option(
            "--once", "idempotency_key", metavar="KEY", help="Ignore a repeat with this key."
        ),
    ),
)
PURGE = Action(
    "purge",
    "Delete {}, with their history, for good.",
    click.option(
        "--deliveries",
        is_flag=True,
        default=None,
        help="Erase the logged deliveries too, with their duplicates and replays.",
    ),
)


def _command(action: Action) -> click.Command:
    @click.command(action.name, help=action.purpose.format("a run"))
    @api_command()
    @click.argument("run")
    @action.arguments
    @options.reason()
    @options.dry_run
    @options.yes
    def command(api: Api, run: str, dry_run: bool, yes: bool, **arguments: Json) -> None:
        before, body = find_run(api, run), members(**arguments)
        edits = action.name == "edit-state"
        method = "PATCH" if edits else "POST"
        address = address_of(before, "state" if edits else action.name)
        if dry_run or not yes:
            preview = api.send(method, address, body | {"dryRun": True})
            if dry_run:
                api.report(preview, *_changes(before, preview))
                terminal.note("This was a dry run. Nothing was changed.")
                return
            terminal.show(*_changes(before, preview), Text(), stderr=True)
            asking.confirm(f"{action.verb} this run?")
            if edits:
                # The patch was approved for the state that was shown.
                body.setdefault("stateVersion", before["stateVersion"])
        repaired = api.send(method, address, body)
        now = line("The run is ", timeline.run_status(repaired["run"]), ".")
        api.report(repaired, *(_changes(before, repaired) if yes else [now]))

    return command


COMMANDS = [_command(action) for action in REPAIRS]


def _changes(before: Json, repaired: Json) -> list[Text]:
    after = repaired["run"]
    facts: dict[str, Cell] = {
        "Run": before["id"],
        "Workflow": f"{before['workflow']}, in {before['appId']}",
        "Key": before["key"],
        "Status": _change(timeline.run_status(before), timeline.run_status(after)),
        "Version": _change(before["version"], after["version"])
        if before["version"] != after["version"]
        else None,
        **dict(_step_changes(before["steps"], after["steps"])),
        **dict(_state_changes(before["state"], after["state"])),
    }
    return [*terminal.facts(facts), Text(), *plans.plan_lines(repaired)]


def _change(old: Cell, new: Cell) -> Text:
    return line(old) if old == new else line(old, " → ", new)


def _step_changes(before: Json, after: Json) -> Iterator[tuple[str, Text]]:
    for name in before | after:
        old, new = (steps.get(name, {}).get("status", "absent") for steps in (before, after))
        if old != new:
            yield f"Step {name}", _change(terminal.status(old), terminal.status(new))


def _state_changes(before: Json, after: Json) -> Iterator[tuple[str, Text]]:
    for key in before | after:
        if key not in before or key not in after or not jsontext.same(before[key], after[key]):
            old, new = (
                brief(state[key]) if key in state else "absent" for state in (before, after)
            )
            yield f"state.{key}", line(old, " → ", new)

"""Options and kinds of value that several commands take."""

import functools
import math
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import click

from foliot.cli.client.api import Command, given
from foliot.cli.times import UNITS
from foliot.common import jsontext
from foliot.common.clock import SECOND, format_time, system_clock
from foliot.common.jsontext import Json
from foliot.common.logs import quoted

RUN_STATUSES = ("running", "completed", "failed", "cancelled")

Decorator = Callable[[Command], Command]


def json_value(typed: str) -> Json:
    """JSON itself, or `@FILE`, or `@-` for standard input."""
    try:
        if not typed.startswith("@"):
            return jsontext.parse(typed.encode(errors="surrogateescape"))
        with click.open_file(typed[1:], "rb") as file:
            return jsontext.parse(file.read())
    except OSError as error:
        raise ValueError(f"cannot read {quoted(typed[1:])}: {error.strerror}") from None
    except jsontext.InvalidJson as error:
        advice = "" if typed.startswith("@") else " Give JSON in single quotes, or @FILE."
        raise ValueError(f"not JSON: {error}.{advice}") from None


def seconds(typed: str) -> int:
    match = re.fullmatch(r"([0-9]{1,9}) ?([dhms]?)", typed.strip())
    if match is None:
        raise ValueError(f"{quoted(typed)} is not a length of time such as 90s, 15m, 2h or 7d.")
    return int(match[1]) * UNITS[match[2] or "s"] // SECOND


def past_time(typed: str) -> str:
    return _time(typed, -1, "2027-03-01, 2027-03-01T09:00Z, or 2h for two hours ago")


def future_time(typed: str) -> str:
    return _time(typed, 1, "2027-03-01, or 90d for 90 days from now")


def _time(typed: str, direction: int, examples: str) -> str:
    """One without an offset is local, as the times in tables are."""
    try:
        if typed.strip().endswith(tuple(UNITS)):
            return format_time(system_clock() + direction * seconds(typed) * SECOND)
        return datetime.fromisoformat(typed.strip().upper()).astimezone(UTC).isoformat()
    except (ValueError, OverflowError):
        raise ValueError(f"{quoted(typed)} is not a time such as {examples}.") from None


def rate(typed: str) -> float:
    if not 0 < float(typed) < math.inf:
        raise ValueError("must be a number above 0.")
    return float(typed)


def version(typed: str) -> int | str:
    if not re.fullmatch(r"latest|[0-9]{1,9}", typed):
        raise ValueError("must be a version number, or 'latest'.")
    return typed if typed == "latest" else int(typed)


def call(typed: str) -> dict[str, Json]:
    """As calls are listed. A name may hold colons of its own."""
    match = re.fullmatch(r"(.+?)(?::([0-9]{1,9}))?", typed)
    if match is None:
        raise ValueError("must be a call's name and number, such as charge:2.")
    return {"name": match[1], "n": int(match[2] or 1)}


def indexes(typed: str) -> int | list[int] | str:
    if typed.strip() == "failed":
        return "failed"
    if not re.fullmatch(r" *[0-9]{1,9}( *, *[0-9]{1,9})* *", typed):
        raise ValueError("must be an index, several as in 3,7,12, or 'failed'.")
    return [int(index) for index in typed.split(",")] if "," in typed else int(typed)


def statuses(typed: str) -> str:
    named = [status.strip() for status in typed.split(",")]
    if not set(named) <= set(RUN_STATUSES):
        raise ValueError(f"must be one or more of {','.join(RUN_STATUSES)}.")
    return ",".join(named)


def together(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(
        lambda decorated, decorate: decorate(decorated), reversed(decorators), command
    )


def json_option(name: str, purpose: str, **more: Any) -> Decorator:
    return click.option(name, type=json_value, metavar="JSON|@FILE", help=purpose, **more)


def reason(**more: Any) -> Decorator:
    return click.option("--reason", help="Why. It is recorded with your name.", **more)


yes = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
dry_run = click.option("--dry-run", is_flag=True, help="Show what would happen, and stop.")


def paged(function: Command) -> Command:
    """Passes `limit`, which is None for all."""

    @click.option(
        "--limit", type=click.IntRange(1, 10**9), default=50, metavar="N", help="At most N. [50]"
    )
    @click.option("--all", "everything", is_flag=True, help="Every one, however many.")
    @functools.wraps(function)
    def command(*api: Any, limit: int, everything: bool, **rest: Any) -> None:
        function(*api, limit=None if everything else limit, **rest)

    return command


# The API's name for each filter -> the settings of its option.
_RUN_FILTERS: dict[str, dict[str, Any]] = {
    "status": {"type": statuses, "multiple": True, "help": "Such as failed,cancelled."},
    "workflow": {"help": "Of this workflow."},
    "step": {"help": "That failed, or are open, at this step."},
    "key": {"help": "With this business key."},
    "label": {"multiple": True, "metavar": "NAME:VALUE", "help": "With this label. Repeatable."},
    "idempotencyKey": {"help": "With this idempotency key."},
    "errorClass": {"help": "With an error of this class."},
    "errorContains": {"help": "With an error whose message holds this text."},
    "failure": {"help": "That 'foliot apps health' counts under this FAILURE."},
    "stuck": {"is_flag": True, "default": None, "help": "That need attention."},
    "waitingFor": {"help": "That wait for this reason, or this signal."},
    "createdAfter": {
        "type": past_time,
        "metavar": "TIME",
        "help": "A date, a time, or 2h for two hours ago.",
    },
    "createdBefore": {"type": past_time, "metavar": "TIME"},
    "endedAfter": {"type": past_time, "metavar": "TIME"},
    "endedBefore": {"type": past_time, "metavar": "TIME"},
}


def run_filters(function: Command) -> Command:
    """Passes `filters`, as the API names them."""

    @functools.wraps(function)
    def command(*api: Any, **rest: Any) -> None:
        chosen = {name: rest.pop(f"filter_{name}") for name in _RUN_FILTERS}
        chosen["status"] = ",".join(chosen["status"]) or None
        chosen["label"] = list(chosen["label"]) or None
        function(*api, filters=given(**chosen), **rest)

    def option(name: str) -> Decorator:
        flag = "--" + re.sub("([A-Z])", r"-\1", name).lower()
        return click.option(flag, f"filter_{name}", **_RUN_FILTERS[name])

    return together(*map(option, _RUN_FILTERS))(command)

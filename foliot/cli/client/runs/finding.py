"""From what a person types for a run to the run itself."""

import copy
import re
import sys
from itertools import islice

from foliot.cli.client.api import Api, path
from foliot.cli.client.exits import Exit, Stop
from foliot.common.jsontext import Json

_ID_LENGTH = 36
_SEARCHED = 1000


def short_id(run_id: str) -> str:
    """The end, because ids begin with the time."""
    return run_id[-8:]


def listed_id(run_id: str) -> str:
    """On a screen a short id leaves room for the rest of its row, and every command takes it."""
    return short_id(run_id) if sys.stdout.isatty() else run_id


def runs_in_reach(api: Api) -> str:
    return path("apps", api.named_app, "runs") if api.named_app else "/runs"


def address_of(run: Json, *segments: str) -> str:
    return path("apps", run["appId"], "runs", run["id"], *segments)


def with_outputs(api: Api, run: Json) -> Json:
    """For --json, whose reader may take a null for the output itself."""
    if not any(step.get("outputOmitted") for step in run["steps"].values()):
        return run
    client = copy.copy(api.client)
    client.app = run["appId"]
    return client.get_run(run["id"])


def find_run(api: Api, typed: str) -> Json:
    """`typed` is an id, the end of a recent run's id, or `last`."""
    typed = typed.strip().lower()
    if typed == "last":
        for run in api.items(runs_in_reach(api), 1):
            return run
        raise Stop("There are no runs yet.", Exit.NOT_FOUND)
    if not re.fullmatch(r"[0-9a-f-]{8,36}", typed):
        raise Stop("RUN must be a run's id, its last 8 characters or more, or 'last'.", Exit.USAGE)
    if len(typed) == _ID_LENGTH:
        return api.get(path("apps", api.named_app or _app_of(api, typed), "runs", typed))
    recent = islice(api.items(runs_in_reach(api)), _SEARCHED)
    found = [run for run in recent if run["id"].endswith(typed)]
    if len(found) > 1:
        raise Stop(f"The ids of {len(found)} runs end with {typed}. Give more of it.", Exit.USAGE)
    if not found:
        raise Stop(
            f"None of the newest {_SEARCHED:,} runs is {typed}. "
            "For an older one, give its whole id.",
            Exit.NOT_FOUND,
        )
    return found[0]


def _app_of(api: Api, run_id: str) -> str:
    for run in api.items("/runs", id=run_id):
        return str(run["appId"])
    raise Stop(f"No app that the token reaches has a run {run_id}.", Exit.NOT_FOUND)

"""Whether a schedule will ever start a run: its cron line, its time zone and its parameters."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache
from importlib import resources

from cronsim import CronSim, CronSimError

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.workflows.loading.checks.params_schema import Checker
from foliot.workflows.loading.faults import Fault
from foliot.workflows.loading.written import as_map
from foliot.workflows.model.params import ParamsSchema
from foliot.workflows.model.schedules import ALIASES, expand_alias

MAX_CRON_LENGTH = 1000

_CRON_FIELDS = {
    "minute": "0 to 59",
    "hour": "0 to 23",
    "day of the month": "1 to 31, L or LW",
    "month": "1 to 12 or JAN to DEC",
    "day of the week": "0 to 7 or SUN to SAT",
}
# cronsim searches fifty years, and every arrangement of the calendar comes up in these.
_SEARCH_START = datetime(2000, 1, 1)


def schedule_faults(schedule: Mapping[str, Json]) -> Iterator[Fault]:
    cron, timezone = schedule.get("cron"), schedule.get("timezone")
    if isinstance(cron, str) and len(cron) <= MAX_CRON_LENGTH:
        yield from _cron_faults(expand_alias(cron).strip())
    if isinstance(timezone, str) and timezone not in _zone_names():
        yield _no_such_zone(timezone)


def schedule_params_faults(document: Mapping[str, Json], checker: Checker) -> Iterator[Fault]:
    """Only for a document whose `params_schema` is known to be safe to run."""
    schedule, schema = document.get("schedule"), document.get("params_schema")
    params = as_map(schedule).get("params", {})
    if not (isinstance(schedule, dict) and isinstance(params, dict)):
        return
    if not isinstance(schema, dict | bool):
        return
    if problem := checker.params_problem(ParamsSchema(schema), jsontext.dump(params)):
        advice = "Every scheduled run starts with 'schedule.params'."
        yield Fault(("schedule", "params"), f"do not fit params_schema: {problem}", advice, True)


def _cron_faults(line: str) -> Iterator[Fault]:
    at = ("schedule", "cron")
    parts = line.split()
    if line.startswith("@"):
        advice = f"They are {', '.join(ALIASES)}."
        yield Fault(at, f"no shorthand named {quoted(line)}", advice, name=line, known=ALIASES)
    elif len(parts) != len(_CRON_FIELDS):
        advice = f"They are {', '.join(_CRON_FIELDS)}, as in '30 6 * * MON-FRI'."
        yield Fault(at, f"must have five fields, not {len(parts)}", advice, predicate=True)
    elif bad_fields := list(_bad_fields(parts)):
        for name, part in bad_fields:
            advice = f"Use {_CRON_FIELDS[name]}, or *, a rising range a-b, a list a,b, a step */n."
            yield Fault(at, f"{quoted(part)} is not a valid {name}", advice)
    elif not _ever_fires(line):
        yield Fault(at, "never fires", "No date has that day and month.", predicate=True)


def _bad_fields(parts: list[str]) -> Iterator[tuple[str, str]]:
    # Each is tried alone, since cronsim has one error for a bad day and for 30 February.
    for name, part in zip(_CRON_FIELDS, parts, strict=True):
        try:
            CronSim(" ".join(part if key == name else "*" for key in _CRON_FIELDS), _SEARCH_START)
        except CronSimError:
            yield name, part


def _ever_fires(line: str) -> bool:
    try:
        return next(CronSim(line, _SEARCH_START), None) is not None
    except CronSimError:
        return False


def _no_such_zone(name: str) -> Fault:
    at, problem = ("schedule", "timezone"), f"no time zone named {quoted(name)}"
    city = "/" + name.rpartition("/")[2].replace(" ", "_").lower()
    # Etc/GMT+2 is two hours behind UTC, so it is the wrong hint for someone who wrote GMT+2.
    hints = [zone for zone in _zone_names() if "GMT" not in zone]
    for zone in sorted(hints, key=len):
        if f"/{zone.lower()}".endswith(city):
            return Fault(at, problem, f"Did you mean {quoted(zone)}?")
    advice = "Write an IANA name, such as Europe/Berlin or UTC."
    # Nor is an abbreviation a typo for another: PST is one letter and one hour from MST.
    return Fault(at, problem, advice, name=name, known=[zone for zone in hints if "/" in zone])


@cache
def _zone_names() -> list[str]:
    """From the package, since the system's folder also has files such as `localtime`."""
    names = resources.files("tzdata").joinpath("zones").read_text(encoding="utf-8").split()
    return sorted(set(names) - {"Factory"})

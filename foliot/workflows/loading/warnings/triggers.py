"""Triggers that would ignore or refuse what they are meant to accept."""

import re
from collections.abc import Iterator

from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.workflows.loading.checks.trigger import filter_conditions, follow_ups_of
from foliot.workflows.loading.faults import Fault, Location
from foliot.workflows.loading.warnings.paths import expression_warning
from foliot.workflows.loading.warnings.shapes import Shapes
from foliot.workflows.model.display import one_line
from foliot.workflows.model.filters import FilterCondition
from foliot.workflows.model.paths import Path
from foliot.workflows.model.trigger import FollowUp, Trigger

Filter = tuple[FilterCondition, ...]

_LIKE_A_PATTERN = re.compile(r"\*|^\^|^[\w./-]+( ?[,|] ?[\w./-]+)+$")
_MAP = ("trigger", "params_map")


def trigger_warnings(trigger: Trigger, spec: dict[str, Json], params: Shapes) -> Iterator[Fault]:
    yield from _filter(trigger.filter, spec, ("trigger",), "every delivery is ignored")
    yield from _follow_ups(trigger, spec)
    id_from = trigger.dedup.id_from if trigger.dedup else None
    if id_from and (warning := expression_warning(("trigger", "dedup", "id_from"), id_from)):
        yield warning
    for name, path in trigger.params_map.items():
        if warning := expression_warning((*_MAP, name), path) or _mapping(name, path, params):
            yield warning
    for name in sorted(params.at(()).required - trigger.params_map.keys()):
        problem = f"params_schema requires {quoted(name)}, so every delivery is refused"
        yield Fault(_MAP, problem, "Map it, or stop requiring it.")


def _follow_ups(trigger: Trigger, spec: dict[str, Json]) -> Iterator[Fault]:
    earlier: list[FollowUp] = []
    for (at, written), follow_up in zip(follow_ups_of(spec), trigger.follow_ups, strict=True):
        yield from _filter(follow_up.filter, written, at, "this follow-up takes nothing")
        paths = {(*at, "match", name): path for name, path in follow_up.match.items()}
        for place, path in (paths | {(*at, "payload"): follow_up.payload}).items():
            if path and (warning := expression_warning(place, path)):
                yield warning
        if any(_covers(other.filter, follow_up.filter) for other in earlier):
            problem = "an earlier follow-up takes every delivery that this one would"
            yield Fault(at, problem, "Only the first that fits acts.")
        if trigger.filter and _covers(follow_up.filter, trigger.filter):
            problem = (
                "it takes every delivery that the trigger's filter accepts, so none starts a run"
            )
            yield Fault(at, problem, "Follow-ups are tried first.")
        earlier.append(follow_up)


def _covers(wide: Filter, narrow: Filter) -> bool:
    """Whether `wide` holds whenever `narrow` does."""
    return all(
        any(
            other.path.segments == condition.path.segments
            and set(other.values) <= set(condition.values)
            for other in narrow
        )
        for condition in wide
    )


def _filter(
    conditions: Filter, spec: dict[str, Json], owner: Location, if_never: str
) -> Iterator[Fault]:
    still_possible: dict[tuple[str, ...], set[str]] = {}
    places = (place for place, _ in filter_conditions(spec, owner))
    for at, condition in zip(places, conditions, strict=False):
        path, values = condition.path, set(condition.values)
        if warning := expression_warning((*at, "path"), path):
            yield warning
        if warning := _odd_value((*at, "value"), condition.values):
            yield warning
        values = still_possible[path.segments] = values & still_possible.get(path.segments, values)
        if not values:
            problem = f"an earlier condition wants another {one_line(path.text)}"
            advice = "To match any of several values, give one condition a list."
            yield Fault(at, f"{problem}, so {if_never}", advice)


def _odd_value(at: Location, values: tuple[str, ...]) -> Fault | None:
    for value in values:
        problem = f"{quoted(value)} matches only that exact text"
        if _LIKE_A_PATTERN.search(value):
            return Fault(at, problem, "There are no patterns. List each value, like [a, b].")
        if value != value.strip() or not value.isprintable():
            return Fault(at, problem, "It has a space at one end, or an invisible character.")
    return None


def _mapping(name: str, path: Path, params: Shapes) -> Fault | None:
    at, shape = (*_MAP, name), params.at((name,))
    refused = "so a delivery that has it is refused"
    if not shape.types:
        return Fault(at, f"params_schema rules out {quoted(name)}, {refused}")
    if path.segments[0] == "headers" and "string" not in shape.types:
        return Fault(at, f"a header is text, and params_schema wants {shape}, {refused}")
    return None

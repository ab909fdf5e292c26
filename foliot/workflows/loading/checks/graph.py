"""The rules that hold between steps: who depends on whom, who may read what, who shares a limit."""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from graphlib import CycleError, TopologicalSorter

from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.workflows.kinds.table import BLOCKS
from foliot.workflows.loading.checks.undo import undo_faults
from foliot.workflows.loading.faults import Fault, Location
from foliot.workflows.loading.written import as_map, items_at, segments_of
from foliot.workflows.model.display import one_line

_MAX_CYCLE_SHOWN = 12


def graph_faults(steps: Mapping[str, Json]) -> Iterator[Fault]:
    graph: dict[str, list[str]] = {}
    out_of_reach: list[tuple[Location, str, str]] = []
    for name, spec in steps.items():
        at = ("steps", name, "depends_on")
        listed: dict[str, None] = {}
        for _, other in items_at(as_map(spec).get("depends_on"), at):
            if not isinstance(other, str):
                continue
            if other in listed:
                yield Fault(at, f"lists {quoted(other)} twice")
            elif other == name:
                yield Fault(at, "a step cannot depend on itself")
            elif other not in steps:
                yield _no_such_step(at, other, steps, name)
            listed[other] = None
        graph[name] = [other for other in listed if other != name and other in steps]
        undone = as_map(spec).get("undoes")
        owner_of_items = steps.get(undone) if isinstance(undone, str) else spec
        for place, path in step_paths(as_map(spec), ("steps", name)):
            match segments_of(path):
                case ("steps", other, *_) if other not in steps:
                    yield _no_such_step(place, other, steps, name)
                case ("steps", other, *_) if undone and other != undone:
                    advice = "An undo step reads only the step that it undoes, params and state."
                    yield Fault(place, f"reads step {quoted(other)}", advice)
                case ("steps", other, *_) if not undone and other not in listed:
                    out_of_reach.append((place, name, other))
                case ("item", *_) if {"params_map", "limit"} & {
                    *place[2:]
                } and "for_each" not in as_map(owner_of_items):
                    yield Fault(place, "reads 'item', but the step has no 'for_each'")
    earlier = cache(partial(_with_its_ancestors, graph))
    for place, name, other in out_of_reach:
        problem = f"reads step {quoted(other)}, which is not a dependency of this step"
        if name in earlier(other):
            yield Fault(place, problem, "It cannot be one, as it does not end before this starts.")
        else:
            yield Fault(place, problem, "Add it to 'depends_on'.")
    yield from _cycle(graph)
    yield from undo_faults(steps, graph)
    yield from _links_for_nobody(steps, graph)
    yield from _unequal_limits(steps)


def output_faults(document: Mapping[str, Json]) -> Iterator[Fault]:
    steps = as_map(document.get("steps"))
    match segments_of(document.get("output")):
        case ("steps", name, *_) if name not in steps:
            yield _no_such_step(("output",), name, steps, "")
        case ("steps", name, *_) if "undoes" in as_map(steps[name]):
            yield Fault(("output",), "reads an undo step, which never runs in a run that completes")


def _links_for_nobody(steps: Mapping[str, Json], graph: Mapping[str, list[str]]) -> Iterator[Fault]:
    for name, spec in steps.items():
        has_task = any(not as_map(steps[other]).keys() & BLOCKS.keys() for other in graph[name])
        if as_map(as_map(spec).get("wait")).get("links") is True and not has_task:
            problem = "no task would be sent the links"
            advice = "Have the wait depend on the task that sends them out."
            yield Fault(("steps", name, "wait", "links"), problem, advice)


def _with_its_ancestors(graph: Mapping[str, list[str]], name: str) -> set[str]:
    found, waiting = {name}, [name]
    while waiting:
        new = set(graph[waiting.pop()]) - found
        found |= new
        waiting += new
    return found


def _no_such_step(at: Location, name: str, steps: Mapping[str, Json], asker: str) -> Fault:
    problem = f"no step named {quoted(name)}"
    if "," in name:
        return Fault(at, problem, "Write several names as a list, like [a, b].")
    return Fault(at, problem, name=name, known=steps, unlike=asker)


def step_paths(spec: Mapping[str, Json], at: Location) -> Iterator[tuple[Location, Json]]:
    for place, condition in items_at(spec.get("when"), (*at, "when")):
        yield (*place, "path"), as_map(condition).get("path")
    yield (*at, "for_each"), spec.get("for_each")
    yield from items_at(as_map(spec.get("limit")).get("key"), (*at, "limit", "key"))
    for kind, block in BLOCKS.items():
        for key in block.path_keys:
            written = as_map(spec.get(kind)).get(key)
            if isinstance(written, dict):
                yield from (((*at, kind, key, name), path) for name, path in written.items())
            else:
                yield (*at, kind, key), written


def _unequal_limits(steps: Mapping[str, Json]) -> Iterator[Fault]:
    first_with: dict[str, tuple[str, list[Json]]] = {}
    for step, spec in steps.items():
        limit = as_map(as_map(spec).get("limit"))
        if not isinstance(name := limit.get("name"), str):
            continue
        numbers = [limit.get("concurrency"), limit.get("per_second")]
        first, expected = first_with.setdefault(name, (step, numbers))
        if numbers != expected:
            yield Fault(
                ("steps", step, "limit"),
                f"step {quoted(first)} gives the limit {quoted(name)} other numbers",
                "Steps that share a limit must have the same 'concurrency' and 'per_second'.",
            )
        elif ("key" in limit) != ("key" in steps[first]["limit"]):
            problem = (
                f"step {quoted(first)} shares the limit {quoted(name)}, and only one has a key"
            )
            yield Fault(("steps", step, "limit"), problem, "Give both a 'key', or neither.")


def _cycle(graph: Mapping[str, list[str]]) -> Iterator[Fault]:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        shown = cycle
        if len(cycle) > _MAX_CYCLE_SHOWN:
            shown = [*cycle[: _MAX_CYCLE_SHOWN - 2], f"({len(cycle) - _MAX_CYCLE_SHOWN} more)"]
            shown += cycle[-2:]
        yield Fault(
            ("steps", cycle[0], "depends_on"),
            f"dependency cycle {' -> '.join(map(one_line, shown))}",
            "Each of these waits for the next, so none can start.",
        )

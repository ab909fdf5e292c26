"""Which steps each step waits for. Undo steps wait for each other, in the reverse order."""

from collections.abc import Mapping
from graphlib import TopologicalSorter

from foliot.common.jsontext import Json
from foliot.workflows.loading.written import as_list

Graph = dict[str, list[str]]


def predecessors(specs: Mapping[str, Mapping[str, Json]], undo_of: Mapping[str, str]) -> Graph:
    after = {name: as_list(spec.get("depends_on", [])) for name, spec in specs.items()}
    if not undo_of:
        return after
    dependents = reversed_graph(after)
    # For each step: the undo steps of the nearest steps downstream that have one.
    nearest: dict[str, set[str]] = {}
    for name in TopologicalSorter(dependents).static_order():
        each = ({undo_of[d]} if d in undo_of else nearest[d] for d in dependents[name])
        nearest[name] = set().union(*each)
    return after | {undo: sorted(nearest[name]) for name, undo in undo_of.items()}


def reversed_graph(graph: Graph) -> Graph:
    reverse: Graph = {name: [] for name in graph}
    for name, others in graph.items():
        for other in others:
            reverse[other].append(name)
    return reverse

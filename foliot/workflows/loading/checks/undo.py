"""The rules that hold between an undo step and the others."""

from collections.abc import Iterator, Mapping

from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.workflows.loading.faults import Fault
from foliot.workflows.loading.written import as_map


def undo_faults(steps: Mapping[str, Json], graph: Mapping[str, list[str]]) -> Iterator[Fault]:
    first_undo: dict[str, str] = {}
    for name, written in steps.items():
        spec, at = as_map(written), ("steps", name, "undoes")
        for other in graph[name]:
            if "undoes" in as_map(steps[other]):
                problem = f"{quoted(other)} is an undo step, and nothing can depend on one"
                yield Fault(("steps", name, "depends_on"), problem)
        if not isinstance(undone := spec.get("undoes"), str):
            continue
        target = as_map(steps.get(undone))
        if undone not in steps:
            problem = f"no step named {quoted(undone)}"
            yield Fault(at, problem, name=undone, known=steps, unlike=name)
        elif "undoes" in target:
            yield Fault(at, f"{quoted(undone)} is an undo step, which cannot itself be undone")
        elif target.keys() & {"sleep", "wait"}:
            yield Fault(at, f"{quoted(undone)} only waits, so it does nothing that could be undone")
        elif first_undo.setdefault(undone, name) != name:
            problem = f"{quoted(undone)} is already undone by {quoted(first_undo[undone])}"
            yield Fault(at, problem, "Do both in one step.")
        elif "max_parallel" in spec and "for_each" not in target:
            problem = f"applies only if {quoted(undone)} has 'for_each'"
            yield Fault(("steps", name, "max_parallel"), problem, predicate=True)

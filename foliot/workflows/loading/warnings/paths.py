"""Paths that lead nowhere, or to something of no use where they stand."""

import re

from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.workflows.loading.faults import Fault, Location
from foliot.workflows.loading.warnings.shapes import ANYTHING, Shape, Shapes
from foliot.workflows.model.paths import Path
from foliot.workflows.model.workflow import Step, Workflow

ENDED = ("completed", "failed", "skipped")

_EXPRESSION = re.compile(r"[,+|*(){}]|[\s&/:;-]params\.|[\s&/:;](body|state|steps)\.")
_KEY = ("text or a number", {"string", "number", "boolean"})
_NEEDS: dict[Location, tuple[str, set[str]]] = {
    ("key",): _KEY,
    ("concurrency", "key"): _KEY,
    ("limit", "key"): _KEY,
    ("signal", "key"): _KEY,
    ("sleep", "until"): ("a time written as text", {"string"}),
    ("for_each",): ("a list", {"array"}),
}
_WITHOUT_A_KEY: dict[Location, str] = {
    ("key",): ", so runs have no key",
    ("concurrency", "key"): ", so unrelated runs share one queue",
    ("limit", "key"): ", so unrelated tasks share one limit",
}
_TAKE_A_LIST = (("concurrency", "key"), ("limit", "key"))


def _role(at: Location) -> Location:
    """Which key of the file this is, whatever its step and its place in a list."""
    within = at[2:] if at[0] == "steps" else at
    return within[:-1] if isinstance(within[-1], int) else within


def expression_warning(at: Location, path: Path) -> Fault | None:
    """Quoting a key is the way to say that its odd name is meant."""
    if not _EXPRESSION.search(path.text) or re.search(r"""\[["']""", path.text):
        return None
    advice = "Write a list of paths." if _role(at) in _TAKE_A_LIST else "Name a single value."
    return Fault(
        at,
        f"{quoted(path.text)} is read as one path, with nothing joined or worked out"
        + _WITHOUT_A_KEY.get(_role(at), ""),
        f'{advice} If a key really is spelled so, write it like a["b,c"].',
    )


class Paths:
    """What is known of the values that a workflow's paths can read."""

    def __init__(self, workflow: Workflow) -> None:
        self._workflow = workflow
        self.params = Shapes(workflow.document.get("params_schema"))
        self._outputs = {name: Shapes(_output(step)[0]) for name, step in workflow.steps.items()}

    def shape(self, path: Path) -> Shape:
        match path.segments:
            case ("params", *rest):
                return self.params.at(tuple(rest))
            case ("steps", _, "status"):
                return Shape(frozenset({"string"}), frozenset(ENDED))
            case ("steps", name, "output", *rest):
                return self._outputs[name].at(tuple(rest))
        return ANYTHING

    def warning(self, at: Location, path: Path) -> Fault | None:
        if expression := expression_warning(at, path):
            return expression
        shape, shown, result = (
            self.shape(path),
            quoted(path.text),
            _WITHOUT_A_KEY.get(_role(at), ""),
        )
        root, rest = path.segments[0], path.segments[1:]
        if root == "params":
            if near := self.params.misspelling(rest):
                problem = f"params_schema has no {quoted(near[0])}{result}"
                return Fault(at, problem, f"Did you mean {quoted(near[1])}?")
            if not shape.types:
                return Fault(at, f"params_schema rules out {shown}{result}")
            if rest and (unmapped := self._unmapped(at, rest[0])):
                return unmapped
        elif not shape.types:
            output = _output(self._workflow.steps[rest[0]])[1]
            return Fault(at, f"{shown} leads nowhere", f"That step's output is {output}.")
        need = _NEEDS.get(_role(at))
        if need and not shape.types & need[1]:
            return Fault(at, f"needs {need[0]}, and {shown} is always {shape}{result}")
        return None

    def _unmapped(self, at: Location, name: str) -> Fault | None:
        trigger, schedule = self._workflow.trigger, self._workflow.schedule
        if trigger is None or name in trigger.params_map:
            return None
        advice = "Map it."
        if _role(at) not in _WITHOUT_A_KEY:
            if name in self.params.at(()).names or (schedule and name in schedule.params):
                return None
            advice = "Map it or, if only runs started another way have it, put it in params_schema."
        problem = (
            f"the trigger's params_map gives no {quoted(name)}{_WITHOUT_A_KEY.get(_role(at), '')}"
        )
        return Fault(at, problem, advice, name=name, known=trigger.params_map)


def _output(step: Step) -> tuple[Json, str]:
    """As a schema, and in words. Any step's output is null if it was skipped."""
    if step.for_each:
        return {"type": ["array", "null"]}, "a list, with the output of each item"
    if step.block is None:
        return True, "anything"
    members, in_words = step.block.output()
    if members is None:
        return {"type": "null"}, in_words
    shape = {"properties": members, "additionalProperties": False, "type": ["object", "null"]}
    return shape, in_words

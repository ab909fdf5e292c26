"""Steps that can never run, and keys of a step that can have no effect."""

import re
from collections.abc import Iterator

from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.workflows.loading.checks.graph import step_paths
from foliot.workflows.loading.faults import Fault, Location
from foliot.workflows.loading.warnings.paths import ENDED, Paths
from foliot.workflows.loading.warnings.shapes import Shape, type_of
from foliot.workflows.loading.written import items_at
from foliot.workflows.model.conditions import Condition
from foliot.workflows.model.display import as_json, one_line
from foliot.workflows.model.paths import Path
from foliot.workflows.model.workflow import Step

_LIKE_A_PATH = re.compile(r"(params|state|steps)\.\w|\$?\{\{|\$\{")
_MAX_COMPARED = 20


def step_warnings(step: Step, spec: dict[str, Json], paths: Paths) -> Iterator[Fault]:
    at = ("steps", step.name)
    warned = set()
    for place, text in step_paths(spec, at):
        # An item's undo reads that item's output, of which nothing is known.
        reads_an_item = step.undoes and step.for_each and "params_map" in place
        if (
            text is not None
            and not reads_an_item
            and (warning := paths.warning(place, Path.parse(text)))
        ):
            warned.add(place[:-1])
            yield warning
    places = (place for place, _ in items_at(spec.get("when", []), (*at, "when")))
    for place, condition in zip(places, step.when, strict=True):
        if place not in warned and (warning := _condition(place, condition, step, paths)):
            warned.add(place)
            yield warning
    if not warned:
        yield from _contradiction((*at, "when"), step.when)
    yield from _idle_keys(at, step)


def _condition(at: Location, condition: Condition, step: Step, paths: Paths) -> Fault | None:
    at = (*at, condition.operator)
    if condition.operator != "exists":
        shape = paths.shape(condition.path)
        for operand in condition.operand if condition.operator == "in" else [condition.operand]:
            if warning := _operand(at, condition, operand, shape):
                return warning
    match condition.path.segments:
        case ("steps", other, "status"):
            return _status(at, condition, step, other)
    return None


def _operand(at: Location, condition: Condition, operand: Json, shape: Shape) -> Fault | None:
    path, operator = one_line(condition.path.text), condition.operator
    if isinstance(operand, str) and _LIKE_A_PATH.match(operand):
        problem = f"{as_json(operand)} is compared as the text that it is"
        return Fault(at, problem, "An operand is a fixed value, never a path or a template.")
    result = {"in": "", "ne": ", so this always holds"}.get(operator, ", so the step never runs")
    if type_of(operand) not in shape.types:
        advice = "Nothing is converted: text has quotes, and numbers, true and false have none."
        if operator == "eq" and isinstance(operand, list):
            advice = "To match any of several values, use 'in'."
        return Fault(at, f"{path} is {shape}, never {as_json(operand)}{result}", advice)
    if operator in ("eq", "ne", "in") and not shape.allows(operand):
        choices = one_line(", ".join(map(quoted, sorted(shape.texts or ()))), 200)
        return Fault(at, f"{path} is never {as_json(operand)}{result}", f"It may be {choices}.")
    return None


def _status(at: Location, condition: Condition, step: Step, other: str) -> Fault | None:
    holds_for = set(filter(condition.holds_for, ENDED))
    if not holds_for:
        return Fault(at, "holds for no status, so the step never runs", predicate=True)
    let_through = set(ENDED)
    if step.trigger_rule == "all_success":
        let_through = {"completed"}
    elif step.trigger_rule == "none_failed":
        let_through.remove("failed")
    elif step.trigger_rule == "one_failed" and len(step.depends_on) == 1:
        let_through.remove("completed")
    if holds_for & let_through:
        return None
    problem = (
        f"the step never runs, since trigger_rule '{step.trigger_rule}' skips it when "
        f"{quoted(other)} is {' or '.join(sorted(holds_for))}"
    )
    return Fault(at, problem, "Set 'trigger_rule: all_done' to leave the choice to 'when'.")


def _contradiction(at: Location, conditions: tuple[Condition, ...]) -> Iterator[Fault]:
    by_path: dict[tuple[str, ...], list[Condition]] = {}
    for condition in conditions:
        by_path.setdefault(condition.path.segments, []).append(condition)
    for group in by_path.values():
        first = next((each for each in group if each.operator in ("eq", "in")), None)
        if first is None:
            continue
        choices = first.operand if first.operator == "in" else [first.operand]
        if len(choices) <= _MAX_COMPARED and not any(
            all(each.holds_for(choice) for each in group) for choice in choices
        ):
            problem = f"no value of {one_line(first.path.text)} meets all of these conditions"
            advice = "To match any of several values, use one condition with 'in'."
            yield Fault(at, f"{problem}, so the step never runs", advice)


def _idle_keys(at: Location, step: Step) -> Iterator[Fault]:
    if step.trigger_rule != "all_success" and not step.depends_on:
        problem = "has no effect without 'depends_on', so the step starts with the run"
        yield Fault((*at, "trigger_rule"), problem, predicate=True)
    if step.retry.max_delay_ms < step.retry.base_delay_ms:
        problem = f"is below the first delay, {step.retry.base_delay_ms} ms, and cuts every delay"
        yield Fault((*at, "retry", "max_delay_ms"), problem, "Lower 'base_delay_ms'.", True)
    if step.heartbeat_seconds and step.heartbeat_seconds >= step.timeout_seconds:
        problem = f"has no effect, since an attempt ends after {step.timeout_seconds:g} s anyway"
        yield Fault((*at, "heartbeat_seconds"), problem, "Raise 'timeout_seconds'.", True)

"""From the bytes of a workflow file to a Workflow, or to all that is wrong with it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from foliot.plugin import AuthMode
from foliot.workflows.loading.build import build_workflow
from foliot.workflows.loading.checks.graph import graph_faults, output_faults
from foliot.workflows.loading.checks.params_schema import IN_PLACE, Checker
from foliot.workflows.loading.checks.schedule import schedule_faults, schedule_params_faults
from foliot.workflows.loading.checks.trigger import trigger_faults, unawaited_signals
from foliot.workflows.loading.faults import Fault, InvalidWorkflow, first_few, unreadable
from foliot.workflows.loading.reading import read_tree
from foliot.workflows.loading.rules import MAX_STEPS, WorkflowRules
from foliot.workflows.loading.tree import Node
from foliot.workflows.loading.warnings.finding import find_warnings
from foliot.workflows.loading.wording import schema_faults
from foliot.workflows.loading.written import as_map
from foliot.workflows.model.workflow import Workflow


def load_workflow(
    source: bytes, auth_modes: Mapping[str, AuthMode], checker: Checker = IN_PLACE
) -> Workflow:
    """Whatever the bytes are, raises only `InvalidWorkflow`, or what `checker` raises."""
    root, faults = read_tree(source)
    if not isinstance(root.value, dict):
        problem = "the file is empty" if root.value is None else "the file must hold a map"
        raise unreadable(problem, root.line, "A workflow needs the keys 'id' and 'steps'.")
    root.value = {key: value for key, value in root.value.items() if not key.startswith("x-")}
    faults += (_placed(fault, root) for fault in _faults(root, auth_modes, checker))
    if faults:
        raise InvalidWorkflow(faults)
    workflow = build_workflow(root.value)
    if faults := [_placed(fault, root) for fault in unawaited_signals(workflow)]:
        raise InvalidWorkflow(faults)
    shown, omitted = first_few(_placed(warning, root) for warning in find_warnings(workflow))
    more = [f"and {omitted} more"] if omitted else []
    return replace(workflow, warnings=(*(warning.sentence for warning in shown), *more))


def _faults(root: Node, auth_modes: Mapping[str, AuthMode], checker: Checker) -> Iterator[Fault]:
    document = root.value
    steps = as_map(document.get("steps"))
    if len(steps) > MAX_STEPS:
        yield Fault(("steps",), f"must NOT have more than {MAX_STEPS} steps", predicate=True)
        return
    rules = WorkflowRules()
    yield from schema_faults(rules, document, rules.validate(document), ())
    unusable_schema = checker.schema_fault(document.get("params_schema"))
    yield from [unusable_schema] if unusable_schema else schedule_params_faults(document, checker)
    yield from schedule_faults(as_map(document.get("schedule")))
    yield from trigger_faults(root, auth_modes)
    yield from graph_faults(steps)
    yield from output_faults(document)


def _placed(fault: Fault, root: Node) -> Fault:
    location = fault.location
    line = root.find(location if fault.name is None else (*location, fault.name)).line
    if location == ("trigger", "filter") and fault.problem.startswith("must have exactly one"):
        # A lone condition is short for `all` with one item, and gets the same refusal.
        location += ("all", 0)
    return replace(fault, location=location, line=line)

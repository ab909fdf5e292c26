"""Using a `params_schema` in a server: in place if that is sure to be quick, or else elsewhere."""

from foliot.common.jsontext import Json
from foliot.workflows.checker import process
from foliot.workflows.loading.checks.params_schema import Checker, params_schema_fault
from foliot.workflows.loading.faults import Fault
from foliot.workflows.model.params import ParamsSchema


def params_problem(schema: ParamsSchema, params: str) -> str | None:
    """Raises `Unavailable` if the check is slow and there is no process to do it in."""
    if schema.is_quick_for(params):
        return schema.problem_in(params)
    return process.problem_elsewhere(schema.text, params)


def schema_fault(schema: Json) -> Fault | None:
    if isinstance(schema, dict) and (heavy := ParamsSchema(schema)).is_heavy:
        return process.fault_elsewhere(heavy.text)
    return params_schema_fault(schema)


WITHOUT_BLOCKING = Checker(schema_fault, params_problem)

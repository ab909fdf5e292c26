"""Whether a `params_schema` is a JSON Schema that is safe to run on every delivery."""

import re
from collections.abc import Callable
from typing import NamedTuple

import jsonschema_rs

from foliot.common.jsontext import Json
from foliot.workflows.loading.checks.schema_size import UnusableSchema, measure
from foliot.workflows.loading.faults import Fault
from foliot.workflows.loading.wording import not_one_of
from foliot.workflows.model.display import one_line
from foliot.workflows.model.params import ParamsSchema, compile_schema, requirement

_AT = ("params_schema",)
_TYPES = ["array", "boolean", "integer", "null", "number", "object", "string"]
# A short pattern can compile to megabytes, so a schema's patterns share one allowance.
_PATTERN_BYTES_EACH = 10 * 1024**2
_PATTERN_BYTES_TOGETHER = 64 * 1024**2
# Each is compiled as a pattern of its own.
_LOOK_AROUND = re.compile(r"(?<![\\[])\(\?<?[=!]")


def params_schema_fault(schema: Json) -> Fault | None:
    if not isinstance(schema, dict):
        return None
    try:
        patterns = measure(schema).patterns
        parts = sum(1 + len(_LOOK_AROUND.findall(pattern)) for pattern in patterns) or 1
        compile_schema(schema, min(_PATTERN_BYTES_EACH, _PATTERN_BYTES_TOGETHER // parts))
    except UnusableSchema as error:
        return Fault(_AT, str(error), predicate=True)
    except jsonschema_rs.ValidationError as error:
        return _fault(error)
    except ValueError as error:
        return Fault(_AT, f"is not a JSON Schema: {one_line(str(error))}", predicate=True)
    return None


def _fault(error: jsonschema_rs.ValidationError) -> Fault:
    at = (*_AT, *error.instance_path)
    match error.kind:
        case jsonschema_rs.ValidationErrorKind.Referencing():
            return Fault(at, one_line(error.message, 200))
        case jsonschema_rs.ValidationErrorKind.Format(format="regex"):
            advice = r"Close every bracket, avoid very large repeats, and write [^] as [\s\S]."
            return Fault(at, "must be a regular expression", advice, predicate=True)
        case jsonschema_rs.ValidationErrorKind.AnyOf() if at[-1] == "type":
            return not_one_of(at, error.instance, _TYPES)
    return Fault(at, requirement(error), predicate=True)


class Checker(NamedTuple):
    """The two checks of a file that a schema can make slow. By default they are done in place."""

    schema_fault: Callable[[Json], Fault | None] = params_schema_fault
    params_problem: Callable[[ParamsSchema, str], str | None] = ParamsSchema.problem_in


IN_PLACE = Checker()

"""A workflow's `params_schema`, and what it has to say about a run's parameters."""

from contextlib import suppress
from functools import cached_property

import jsonschema_rs

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.workflows.loading.checks.schema_size import (
    MAX_SUBSCHEMAS,
    SchemaSize,
    UnusableSchema,
    measure,
)
from foliot.workflows.model.display import one_line

# To report a failed `anyOf`, the validator lists every fault under every alternative, which takes
# seconds on a large value. Past this many alternatives times values, the place is not looked for.
_MAX_EXPLAINED = 50_000

# Work is a character of the schema, or a byte of a compiled pattern, times a character of the
# parameters. At its slowest a unit takes about a nanosecond.
_MAX_WORK_HERE = 20_000_000
# Past any of these, even weighing or compiling a schema could take long.
_MAX_WEIGHT_HERE = 2_000_000
_MAX_CHARACTERS_HERE = 32_000
_MAX_SUBSCHEMAS_HERE = 1000
_MAX_PATTERN_CHARACTERS_HERE = 2000
_MULTIPLE_OF_WEIGHT = 10_000
_PATTERN_WEIGHTS = (2_000, 20_000, 200_000)

_WORDING = {
    "additionalItems": "must NOT have more than {limit} items",
    "additionalProperties": "must NOT have additional properties ({unexpected})",
    "anyOf": "must match a schema in anyOf",
    "const": "must be equal to constant",
    "contains": "must contain at least 1 valid item(s)",
    "enum": "must be equal to one of the allowed values",
    "exclusiveMaximum": "must be < {limit}",
    "exclusiveMinimum": "must be > {limit}",
    "falseSchema": "must NOT be present",
    "format": 'must match format "{format}"',
    "maxContains": "must contain at most {limit} valid item(s)",
    "maxItems": "must NOT have more than {limit} items",
    "maxLength": "must NOT have more than {limit} characters",
    "maxProperties": "must NOT have more than {limit} properties",
    "maximum": "must be <= {limit}",
    "minContains": "must contain at least {limit} valid item(s)",
    "minItems": "must NOT have fewer than {limit} items",
    "minLength": "must NOT have fewer than {limit} characters",
    "minProperties": "must NOT have fewer than {limit} properties",
    "minimum": "must be >= {limit}",
    "multipleOf": "must be multiple of {multiple_of}",
    "not": "must NOT be valid",
    "oneOf": "must match exactly one schema in oneOf",
    "pattern": 'must match pattern "{pattern}"',
    "propertyNames": "must have valid property names",
    "required": "must have required property '{property}'",
    "type": "must be {types}",
    "unevaluatedItems": "must NOT have unevaluated items",
    "unevaluatedProperties": "must NOT have unevaluated properties ({unexpected})",
    "uniqueItems": "must NOT have duplicate items",
}


class ParamsSchema:
    def __init__(self, schema: Json) -> None:
        self.schema = schema

    def problem(self, params: Json) -> str | None:
        """The first thing wrong, as in `/ticket_id must be number`. It never quotes a value."""
        if self._validator.is_valid(params):
            return None
        if self._most_faults(params) <= _MAX_EXPLAINED:
            try:
                self._validator.validate(params)
            except jsonschema_rs.ValidationError as error:
                return f"{_pointer(error.instance_path)} {requirement(error)}".lstrip()
        return "must match params_schema"

    def problem_in(self, text: str) -> str | None:
        """As `problem`, for JSON text. It may be slow, so a server goes through `checker`."""
        return self.problem(jsontext.load(text))

    def is_quick_for(self, text: str) -> bool:
        """Whether reading and checking these parameters is sure to take a few ms at most."""
        is_small = len(text) <= _MAX_CHARACTERS_HERE and not self.is_heavy
        return is_small and self._most_work(len(text)) <= _MAX_WORK_HERE

    @property
    def is_heavy(self) -> bool:
        """Whether any use of it could be slow, however small the parameters are."""
        return self._weight > _MAX_WEIGHT_HERE

    def _most_faults(self, params: Json) -> int:
        size = self._size
        if not size.recursive:
            return size.alternatives * _count_values(params)
        # At each level of a tree, every branch is tried on all that lies below.
        levels = jsontext.depth(jsontext.dump(params))
        tries: int = size.most_branches**levels
        return min(size.alternatives, levels) * tries * _count_values(params)

    @cached_property
    def _validator(self) -> jsonschema_rs.Validator:
        return compile_schema(self.schema)

    def _most_work(self, characters: int) -> int:
        # Large numbers that are close together are compared each with every other.
        comparisons = self._size.keywords["uniqueItems"] * characters
        return (self._weight + comparisons) * self._size.most_repeats * characters

    @cached_property
    def _weight(self) -> int:
        if len(self.text) > _MAX_CHARACTERS_HERE:
            return _MAX_WORK_HERE
        try:
            size = measure(self.schema, _MAX_SUBSCHEMAS_HERE)
        except UnusableSchema:
            return _MAX_WORK_HERE
        if size.recursive or sum(map(len, size.patterns)) > _MAX_PATTERN_CHARACTERS_HERE:
            return _MAX_WORK_HERE
        weight = len(self.text) + size.referenced_characters
        weight += size.keywords["multipleOf"] * _MULTIPLE_OF_WEIGHT
        for pattern, uses in size.patterns.items():
            if weight <= _MAX_WEIGHT_HERE:
                weight += uses * _pattern_weight(pattern)
        return weight

    @cached_property
    def text(self) -> str:
        return jsontext.dump(self.schema)

    @cached_property
    def _size(self) -> SchemaSize:
        try:
            return measure(self.schema)
        except UnusableSchema:  # A version that was stored under looser limits.
            return SchemaSize(alternatives=MAX_SUBSCHEMAS)


def _pattern_weight(pattern: str) -> int:
    """The validator tells a pattern's size, and whether it must backtrack, only by refusing it."""
    for size in _PATTERN_WEIGHTS:
        with suppress(ValueError):
            _compile({"pattern": pattern}, jsonschema_rs.RegexOptions(size_limit=size))
            return size
    return _MAX_WORK_HERE


def compile_schema(schema: Json, pattern_bytes: int | None = None) -> jsonschema_rs.Validator:
    """Patterns match in linear time, unless one has look-around or a back-reference."""
    with suppress(jsonschema_rs.ValidationError):
        return _compile(schema, jsonschema_rs.RegexOptions(size_limit=pattern_bytes))
    return _compile(schema, jsonschema_rs.FancyRegexOptions(size_limit=pattern_bytes))


def _compile(
    schema: Json, patterns: jsonschema_rs.RegexOptions | jsonschema_rs.FancyRegexOptions
) -> jsonschema_rs.Validator:
    return jsonschema_rs.validator_for(schema, offline=True, pattern_options=patterns, mask="it")


def requirement(error: jsonschema_rs.ValidationError) -> str:
    if isinstance(error.kind, jsonschema_rs.ValidationErrorKind.BacktrackLimitExceeded):
        return "must take fewer steps to check against its pattern"
    name = error.kind.name
    if name not in _WORDING:
        return f"must satisfy {name}"
    # Their details are trees of further errors, and the wording needs none of them.
    details = {} if name in ("anyOf", "oneOf") else error.kind.as_dict()
    return _WORDING[name].format_map({key: _detail(value) for key, value in details.items()})


def _detail(value: object) -> str:
    return one_line(",".join(map(str, value)) if isinstance(value, list) else str(value))


def _pointer(location: list[str | int]) -> str:
    escaped = (str(part).replace("~", "~0").replace("/", "~1") for part in location)
    return one_line("".join(f"/{part}" for part in escaped))


def _count_values(params: Json) -> int:
    """Roughly. Long text counts too, since each fault carries a copy of it."""
    text = jsontext.dump(params)
    return 1 + text.count(",") + len(text) // 1000

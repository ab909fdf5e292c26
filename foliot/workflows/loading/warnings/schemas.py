"""Parts of a valid `params_schema` that do nothing, or that let no run start."""

from collections.abc import Iterator
from dataclasses import replace

from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.workflows.loading.checks.schema_size import subschemas
from foliot.workflows.loading.faults import Fault, Location
from foliot.workflows.loading.warnings.shapes import Shapes, is_before_2019
from foliot.workflows.loading.written import as_map

_AT = ("params_schema",)
_SINCE_2019 = {
    *("prefixItems", "minContains", "maxContains", "unevaluatedItems", "unevaluatedProperties"),
    *("dependentRequired", "dependentSchemas"),
}
_CHECKS = _SINCE_2019 | {
    *("type", "enum", "const", "allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "format"),
    *("items", "additionalItems", "contains", "minItems", "maxItems", "uniqueItems"),
    *("properties", "patternProperties", "additionalProperties", "propertyNames"),
    *("required", "dependencies", "minProperties", "maxProperties"),
}
_NOTES = {
    *("title", "description", "default", "examples", "example", "deprecated", "discriminator"),
    *("readOnly", "writeOnly", "contentEncoding", "contentMediaType", "contentSchema"),
    *("$schema", "$id", "id", "$ref", "$anchor", "$comment", "$defs", "definitions"),
    *("$dynamicAnchor", "$recursiveAnchor", "$vocabulary"),
}
# Formats such as pydantic's "password" only describe, in every draft.
_CHECKABLE_FORMATS = (
    *("date", "date-time", "time", "duration", "email", "idn-email", "hostname", "idn-hostname"),
    *("ipv4", "ipv6", "uri", "uri-reference", "iri", "uuid", "regex"),
)


def schema_warnings(schema: Json, params: Shapes) -> Iterator[Fault]:
    whole = params.at(())
    if "object" not in whole.types:
        yield Fault(_AT, "allows no object, so no run can start", "Parameters are a map.", True)
    else:
        for name in sorted(name for name in whole.required if not params.at((name,)).types):
            problem = f"both requires and rules out {quoted(name)}, so no run can start"
            yield Fault(_AT, problem, "Add it to 'properties'.", predicate=True)
    # A generated schema repeats itself, and one warning of each kind says it all.
    alike: dict[str, list[Fault]] = {}
    for at, part in _parts(schema, _AT):
        for warning in _idle_keywords(at, part, is_before_2019(schema)):
            alike.setdefault(warning.problem, []).append(warning)
    for first, *others in alike.values():
        more = f", here and in {len(others)} more place{'s' * (len(others) > 1)}" if others else ""
        yield replace(first, problem=first.problem + more)


def _parts(schema: Json, at: Location) -> Iterator[tuple[Location, dict[str, Json]]]:
    if not isinstance(schema, dict):
        return
    yield at, schema
    for place, part in subschemas(schema):
        yield from _parts(part, (*at, *place))
    for keyword in ("$defs", "definitions"):
        for name, part in as_map(schema.get(keyword)).items():
            yield from _parts(part, (*at, keyword, name))


def _idle_keywords(at: Location, schema: dict[str, Json], old_draft: bool) -> Iterator[Fault]:
    for keyword, value in schema.items():
        place = (*at, keyword)
        if keyword == "default":
            advice = "A parameter that is left out stays missing, so have the handler supply it."
            yield Fault(place, "is not applied", advice, predicate=True)
        elif keyword in _NOTES or keyword.startswith("x-"):
            continue
        elif keyword == "nullable":
            yield Fault(place, "is ignored", "Add \"null\" to 'type'.", predicate=True)
        elif keyword not in _CHECKS:
            problem = f"{quoted(keyword)} is no keyword of JSON Schema, and is ignored"
            advice = "A parameter belongs under 'properties', and a note starts with 'x-'."
            known = () if "type" in as_map(value) else _CHECKS | _NOTES
            yield Fault(at, problem, advice, name=keyword, known=known)
        elif old_draft:
            if keyword in _SINCE_2019 or "$ref" in schema:
                advice = "Remove '$schema' to use 2020-12."
                yield Fault(place, "is ignored in this draft", advice, predicate=True)
        elif keyword == "format" and value in _CHECKABLE_FORMATS and "pattern" not in schema:
            yield Fault(place, "is not checked", "Add a 'pattern'.", predicate=True)

"""A JSON Schema of the workflow file, for editors, read off the loader's own rules.

It accepts whatever the loader does. The loader refuses more: a cycle, say, or a path to nowhere.
"""

import re
from collections.abc import Mapping
from typing import Any

from marshmallow import RAISE, Schema, fields, validate

from foliot.common.jsontext import Json
from foliot.plugin import AuthMode
from foliot.workflows.kinds.table import BLOCKS
from foliot.workflows.loading import rules
from foliot.workflows.loading.fields import Either, Typed

JsonSchema = dict[str, Json]

_SIZE_NOUNS = {"string": "Length", "array": "Items", "object": "Properties"}
# What Python's patterns have and JavaScript's, which editors use, lack.
_PYTHON_ONLY = re.compile(r"\(\?[^:=!]|\\[Az]|[*+?}]\+")


def workflow_schema(auth_modes: Mapping[str, AuthMode]) -> JsonSchema:
    document = _block(rules.WorkflowRules())
    document["properties"]["trigger"]["properties"]["auth"] = _auth(auth_modes)
    steps = document["properties"]["steps"]
    steps["maxProperties"] = rules.MAX_STEPS
    steps["additionalProperties"]["allOf"] = [_keys_of(kind) for kind in BLOCKS]
    return {
        # The newest draft that every editor knows.
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Foliot workflow",
        **document,
        "patternProperties": {"^x-": True},
    }


def _keys_of(kind: str) -> JsonSchema:
    others: list[str] = [other for other in BLOCKS if other != kind]
    others += [key for key in rules.TASK_KEYS if key not in BLOCKS[kind].task_keys]
    return {"if": {"required": [kind]}, "then": {"properties": dict.fromkeys(others, False)}}


def _auth(auth_modes: Mapping[str, AuthMode]) -> JsonSchema:
    def options_of(name: str) -> JsonSchema:
        options = _block(auth_modes[name].Config())
        options["properties"]["mode"] = True
        chosen = {"properties": {"mode": {"const": name}}, "required": ["mode"]}
        return {"if": chosen, "then": options}

    return {
        "type": "object",
        "properties": {"mode": {"enum": sorted(auth_modes)}},
        "required": ["mode"],
        "allOf": [options_of(name) for name in sorted(auth_modes)],
    }


def _block(schema: Schema) -> JsonSchema:
    keys = {field.data_key or name: field for name, field in schema.load_fields.items()}
    block: JsonSchema = {
        "type": "object",
        "properties": {key: _value(field) for key, field in keys.items()},
        "additionalProperties": schema.unknown != RAISE,
    }
    if required := [key for key, field in keys.items() if field.required]:
        block["required"] = required
    if alternatives := getattr(schema, "exactly_one_of", ()):
        block["oneOf"] = [{"required": [key]} for key in alternatives]
    return block


def _value(field: fields.Field[Any]) -> JsonSchema:
    value = _shape(field)
    for validator in field.validators:
        value |= _constraint(validator, value.get("type"))
    if description := field.metadata.get("description"):
        value["description"] = description
    if field.allow_none:
        if "enum" in value:
            value["enum"].append(None)
        if types := value.get("type"):
            value["type"] = [*([types] if isinstance(types, str) else types), "null"]
    return value


def _shape(field: fields.Field[Any]) -> JsonSchema:
    match field:
        case Either():
            return {"anyOf": [_value(form) for form in field.forms]}
        case Typed():
            return {"type": field.types[0] if len(field.types) == 1 else list(field.types)}
        case fields.Integer(strict=True):
            return {"type": "integer"}
        case fields.Nested():
            block = _block(field.schema)
            return {"type": "array", "items": block} if field.many else block
        case fields.List():
            return {"type": "array", "items": _value(field.inner)}
        case fields.Dict():
            parts = {"propertyNames": field.key_field, "additionalProperties": field.value_field}
            return {"type": "object"} | {key: _value(part) for key, part in parts.items() if part}
        case fields.String():
            return {"type": "string"}
    # A field that converts, as Boolean does "yes", or a plugin's own kind.
    return {}


def _constraint(validator: object, json_type: Json) -> JsonSchema:
    bounds: JsonSchema = {}
    match validator:
        case validate.OneOf() if json_type:
            return {"enum": list(validator.choices)}
        case validate.Equal():
            return {"enum": [validator.comparable]}
        case validate.Regexp(regex=regex) if regex.flags == re.UNICODE:
            pattern = str(regex.pattern).replace(r"\Z", "$")
            return {} if _PYTHON_ONLY.search(pattern) else {"pattern": f"^(?:{pattern})"}
        case validate.Range() if json_type in ("integer", "number"):
            bounds["minimum" if validator.min_inclusive else "exclusiveMinimum"] = validator.min
            bounds["maximum" if validator.max_inclusive else "exclusiveMaximum"] = validator.max
        case validate.Length() if noun := _SIZE_NOUNS.get(str(json_type)):
            bounds = {f"min{noun}": validator.min or None, f"max{noun}": validator.max}
    return {keyword: bound for keyword, bound in bounds.items() if bound is not None}

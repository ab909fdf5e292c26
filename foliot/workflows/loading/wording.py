"""From marshmallow's errors to faults, so that Foliot's rules and a plugin's read alike."""

from collections.abc import Iterator
from typing import Any

from marshmallow import Schema, ValidationError, fields, validate
from marshmallow.exceptions import SCHEMA

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.workflows.loading.faults import Fault, Location
from foliot.workflows.loading.fields import ADVICE, Either, Typed
from foliot.workflows.model.display import one_line

Field = fields.Field[Any]

# Offered as a mere spelling, `undoes` would be put on the work, where it is valid and backwards.
_UNDO_ADVICE = (
    "Put 'undoes' on the step that takes the work back, as in refund: { undoes: charge }."
)
_OTHER_NAMES = {
    **dict.fromkeys(("undo", "undone_by", "compensate", "compensates"), ("undoes", _UNDO_ADVICE)),
    "deadline": ("timeout_seconds", "Use 'timeout_seconds'."),
}
_UNITS: dict[type, str] = {str: "characters", dict: "properties"}
_TYPE_NAMES: tuple[tuple[type, str], ...] = (
    (fields.Integer, "integer"),
    (fields.Number, "number"),
    (fields.Boolean, "boolean"),
    (fields.String, "string"),
    (fields.List, "array"),
    (fields.Mapping, "object"),
    (fields.Nested, "object"),
)


def schema_faults(schema: Schema, data: Json, errors: Json, at: Location) -> Iterator[Fault]:
    """Word the `errors` that `schema` found in `data`, which lies at `at`."""
    if not isinstance(data, dict):
        yield _must(at, "be object")
        return
    known = {field.data_key or name: field for name, field in schema.load_fields.items()}
    for key, detail in errors.items() if isinstance(errors, dict) else [(SCHEMA, errors)]:
        if key in known and key in data:
            yield from _field_faults(known[key], data[key], detail, (*at, key))
        elif key in known and known[key].required:
            yield Fault(at, f"missing required property {quoted(key)}")
        elif key in data and schema.error_messages["unknown"] in detail:
            unused = [name for name in known if name not in data]
            meant, advice = _OTHER_NAMES.get(key, (None, ""))
            if meant in known:
                yield Fault(at, f"unknown property {quoted(key)}", advice, name=key)
            else:
                yield Fault(at, f"unknown property {quoted(key)}", name=key, known=unused)
        elif key == SCHEMA:
            yield from (as_written(at, text, predicate=False) for text in _messages(detail))
        else:
            yield from (as_written((*at, key), text) for text in _messages(detail))


def not_one_of(at: Location, value: Json, choices: list[Json]) -> Fault:
    return Fault(
        at,
        "must be equal to one of the allowed values",
        f"They are {', '.join(map(repr, choices))}.",
        predicate=True,
        name=value if isinstance(value, str) else None,
        known=[choice for choice in choices if isinstance(choice, str)],
    )


def _field_faults(field: Field, value: Json, errors: Json, at: Location) -> Iterator[Fault]:
    if isinstance(field, Either):
        yield from _field_faults(field.form_of(value), value, errors, at)
    elif not isinstance(errors, dict):
        yield from (_value_fault(field, value, text, at) for text in _messages(errors))
    elif isinstance(field, fields.Nested) and not field.many:
        yield from schema_faults(field.schema, value, errors, at)
    else:
        for key, detail in errors.items():
            yield from _item_faults(field, value, key, detail, at)


def _item_faults(
    field: Field, value: Json, key: Json, errors: Json, at: Location
) -> Iterator[Fault]:
    if isinstance(field, fields.List) and isinstance(key, int):
        yield from _field_faults(field.inner, value[key], errors, (*at, key))
    elif isinstance(field, fields.Mapping) and isinstance(errors, dict):
        for text in _messages(errors.get("key", [])):
            yield Fault(at, f"the name {quoted(key)} {one_line(text)}", name=key)
        if field.value_field and "value" in errors:
            yield from _field_faults(field.value_field, value[key], errors["value"], (*at, key))
    else:
        yield from (as_written(at, text) for text in _messages(errors))


def _value_fault(field: Field, value: Json, message: str, at: Location) -> Fault:
    if value is None and message == fields.Field.default_error_messages["null"]:
        return _wrong_type(field, value, at)
    if message == field.error_messages.get("invalid") and message in _stock_messages(field):
        return _wrong_type(field, value, at)
    for validator in field.validators:
        if _says(validator, field, value, message) and (fault := _broken(validator, value, at)):
            return fault
    return as_written(at, message)


def _stock_messages(field: Field) -> list[object]:
    """Those that speak only of the JSON type, unlike "Not a valid URL."."""
    if isinstance(field, Typed):
        return [field.error_messages["invalid"]]
    kinds = (kind for kind, _ in _TYPE_NAMES if isinstance(field, kind))
    return [vars(kind)["default_error_messages"].get("invalid") for kind in kinds]


def _wrong_type(field: Field, value: Json, at: Location) -> Fault:
    types = [name for kind, name in _TYPE_NAMES if isinstance(field, kind)][:1]
    types = list(field.types) if isinstance(field, Typed) else types
    advice = ""
    if value is None:
        advice = "It has no value."
    elif ADVICE in field.metadata:
        advice = field.metadata[ADVICE]
    elif types == ["string"] and isinstance(value, int | float):
        text = jsontext.dump(value)
        try:
            field.deserialize(text)
        except ValidationError as error:  # Quotes would only lead to this.
            return _value_fault(field, text, next(_messages(error.messages)), at)
        advice = "Put it in quotes."
    elif types == ["boolean"]:
        advice = "Write true or false."
    elif types == ["integer"] and isinstance(value, float):
        advice = "Write it with no decimal point."
    elif types in (["integer"], ["number"]) and isinstance(value, str):
        advice = "Write digits alone, with no quotes or unit."
    return _must(at, f"be {' or '.join(types)}" if types else "NOT be null", advice)


def _says(validator: Any, field: Field, value: Json, message: str) -> bool:
    """Whether the message is this stock validator's, and not one that its author supplied."""
    stock = (None, getattr(validator, "default_message", None))
    if not isinstance(validator, validate.Validator) or validator.error not in stock:
        return False
    try:
        validator(field._deserialize(value, None, None))
    except ValidationError as error:
        return error.messages == [message]
    return False


def _broken(validator: Any, value: Json, at: Location) -> Fault | None:
    match validator:
        case validate.Range(min=low, max=high):
            number = float(value) if isinstance(value, str) else value
            if high is None or (low is not None and number <= low):
                return _must(at, f"be {'>=' if validator.min_inclusive else '>'} {low}")
            return _must(at, f"be {'<=' if validator.max_inclusive else '<'} {high}")
        case validate.Length(min=low, max=high, equal=equal):
            low, high = (low, high) if equal is None else (equal, equal)
            unit = _UNITS.get(type(value), "items")
            if low is not None and len(value) < low:
                return _must(at, f"NOT have fewer than {low} {unit}")
            return _must(at, f"NOT have more than {high} {unit}")
        case validate.OneOf():
            return not_one_of(at, value, list(validator.choices))
        case validate.Equal():
            return _must(at, "be equal to constant", f"Write {validator.comparable!r}.")
        case validate.Regexp():
            return _must(at, f'match pattern "{validator.regex.pattern!s}"')
    return None


def _must(at: Location, requirement: str, advice: str = "") -> Fault:
    return Fault(at, f"must {requirement}", advice, predicate=True)


def as_written(at: Location, message: str, *, predicate: bool = True) -> Fault:
    problem, _, advice = message.partition("\n")
    return Fault(at, one_line(problem, 300), one_line(advice, 300), predicate)


def _messages(errors: Json) -> Iterator[str]:
    if isinstance(errors, dict | list):
        for detail in errors.values() if isinstance(errors, dict) else errors:
            yield from _messages(detail)
    else:
        yield str(errors)

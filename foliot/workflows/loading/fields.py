"""The kinds of value that a workflow file holds. None converts: `"5"` is not a number."""

import re
from collections.abc import Callable
from typing import Any, NoReturn

from marshmallow import Schema, ValidationError, fields, validate, validates_schema

from foliot.common.jsontext import Json
from foliot.workflows.model.keys import MAX_KEY_PATHS
from foliot.workflows.model.paths import InvalidPath, Path

TEN_YEARS = 3653 * 24 * 3600
MAX_LABELS = 8
ADVICE = "advice"
"""In a field's metadata: what to say of a value that is of the wrong type."""

_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")


def refuse(problem: str, advice: str = "") -> NoReturn:
    """A message's first line is shown before the line number, and the rest after it."""
    raise ValidationError(f"{problem}\n{advice}")


class Block(Schema):
    """A map with fixed keys."""

    exactly_one_of: tuple[str, ...] = ()

    def check(self, block: dict[str, Json]) -> None:
        """Rules that span several keys. The block is as written, and may have other faults."""

    @validates_schema(pass_original=True, skip_on_field_errors=False)
    def _check_together(self, _: Json, block: Json, **__: Any) -> None:
        if not isinstance(block, dict):
            return
        if self.exactly_one_of and len(block.keys() & self.exactly_one_of) != 1:
            *others, last = map(repr, self.exactly_one_of)
            refuse(f"must have exactly one of {', '.join(others)} or {last}")
        self.check(block)


class Typed(fields.Field[Json]):
    """A value of one of the JSON types named."""

    _PYTHON_TYPES = (
        ("string", str),
        ("number", int),
        ("number", float),
        ("boolean", bool),
        ("object", dict),
    )

    def __init__(self, *types: str, **kwargs: Any) -> None:
        super().__init__(error_messages={"invalid": "Wrong type."}, **kwargs)
        self.types = types

    def _deserialize(self, value: Json, *_: Any, **__: Any) -> Json:
        if not any((name, type(value)) in self._PYTHON_TYPES for name in self.types):
            raise self.make_error("invalid")
        return value


class Either(fields.Field[Json]):
    """A value with two forms, of which `is_first` tells the one that was meant."""

    def __init__(
        self,
        is_first: Callable[[Json], bool],
        first: fields.Field[Any],
        second: fields.Field[Any],
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._is_first = is_first
        self.forms = (first, second)

    def form_of(self, value: Json) -> fields.Field[Any]:
        return self.forms[0 if self._is_first(value) else 1]

    def _deserialize(self, value: Json, *_: Any, **__: Any) -> Json:
        return self.form_of(value).deserialize(value)


def one_or_many(item: fields.Field[Any], *, required: bool = False) -> Either:
    """An item or a list of them, which may be empty unless the key is required."""
    many = fields.List(item, validate=validate.Length(min=int(required)))
    return Either(lambda value: isinstance(value, list), many, item, required=required)


def name(**kwargs: Any) -> fields.String:
    rule = "must be 1 to 64 of A-Z, a-z, 0-9, '_' and '-'"
    return fields.String(validate=validate.Regexp(r"[A-Za-z0-9_-]{1,64}\Z", error=rule), **kwargs)


def labels(path: fields.String, **kwargs: Any) -> fields.Dict:
    """A path for each label."""
    return fields.Dict(name(), path, validate=validate.Length(1, MAX_LABELS), **kwargs)


def choice(*choices: str) -> fields.String:
    return fields.String(validate=validate.OneOf(choices))


def whole_number(low: int, high: int) -> fields.Integer:
    return fields.Integer(strict=True, validate=validate.Range(low, high))


def seconds(*, zero: bool = False) -> Typed:
    return Typed("number", validate=validate.Range(0, TEN_YEARS, min_inclusive=zero))


def check_header_name(text: str) -> None:
    if not _HEADER_NAME.fullmatch(text):
        refuse("must name a header, such as X-Source")
    if "_" in text:
        refuse(
            "must not name a header with '_' in it",
            "The server drops such headers, so have the sender use '-'.",
        )


def _path(check: Callable[[tuple[str, ...]], None], required: bool, example: str) -> fields.String:
    advice = f"It takes paths only, such as {example}, and no fixed values or templates."

    def check_text(text: str) -> None:
        try:
            check(Path.parse(text).segments)
        except InvalidPath as error:
            refuse(f"is not a path: {error}", f'{advice} A key with a dot is written a["b.c"].')
        except ValidationError as error:
            problem, _, own_advice = error.args[0].partition("\n")
            refuse(problem, own_advice or advice)

    return fields.String(validate=check_text, required=required, metadata={ADVICE: advice})


def request_path(*, required: bool = False) -> fields.String:
    def check(segments: tuple[str, ...]) -> None:
        match segments:
            case ("headers", header):
                check_header_name(header)
            case (root, *_) if root not in ("body", "claims"):
                refuse("must start with 'body.' or 'headers.'")

    return _path(check, required, "body.id")


def _check_step_path(segments: tuple[str, ...], other_roots: str = "") -> None:
    match segments:
        case ("params" | "state", *_) | ("steps", _, "output", *_) | ("steps", _, "status"):
            return
    refuse(
        f"must start with {other_roots}'params.', 'state.' or 'steps.NAME.output', "
        "or be 'steps.NAME.status'"
    )


def step_path(*, required: bool = False) -> fields.String:
    return _path(_check_step_path, required, "params.id")


def child_path() -> fields.String:
    """Whether the step has an item to read is judged with its other keys."""

    def check(segments: tuple[str, ...]) -> None:
        if segments[0] != "item":
            _check_step_path(segments, "'item' (with 'for_each'), ")

    return _path(check, required=False, example="params.id")


def output_path() -> fields.String:
    def check(segments: tuple[str, ...]) -> None:
        match segments:
            case ("state", *_) | ("steps", _, "output", *_) | ("steps", _, "status"):
                return
        refuse("must start with 'steps.NAME.output' or 'state'")

    return _path(check, required=False, example="steps.last.output")


def list_path() -> fields.String:
    def check(segments: tuple[str, ...]) -> None:
        match segments:
            case ("params" | "state", _, *_) | ("steps", _, "output", *_):
                return
            case ("steps", _, "status"):
                refuse("must lead to a list, which a status never is")
        refuse("must start with 'params.', 'state.' or 'steps.NAME.output'")

    return _path(check, required=False, example="params.items")


def key_paths(path: fields.String) -> Either:
    many = fields.List(path, validate=validate.Length(1, MAX_KEY_PATHS))
    return Either(lambda value: isinstance(value, list), many, path)


def params_or_item_path() -> fields.String:
    """Whether the step has an item to read is judged with its other keys."""

    def check(segments: tuple[str, ...]) -> None:
        if segments[0] not in ("params", "item") or segments == ("params",):
            refuse("must start with 'params.', or with 'item' if the step has 'for_each'")

    return _path(check, required=False, example="params.customer")


def params_path() -> fields.String:
    def check(segments: tuple[str, ...]) -> None:
        if segments[0] != "params" or len(segments) == 1:
            refuse("must start with 'params.'")

    return _path(check, required=False, example="params.id")

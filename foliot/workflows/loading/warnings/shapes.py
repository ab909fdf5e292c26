"""What a JSON Schema lets a path lead to. Where that is hard to tell, the answer is anything."""

import difflib
import operator
from dataclasses import dataclass
from functools import reduce
from urllib.parse import unquote

from foliot.common.jsontext import MAX_DEPTH, Json
from foliot.workflows.loading.written import as_list, as_map
from foliot.workflows.model.paths import Path

_TYPE_NAMES = {
    type(None): "null",
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}
_MAX_WORK = 100_000


def type_of(value: Json) -> str:
    return _TYPE_NAMES[type(value)]


def is_before_2019(schema: Json) -> bool:
    """Those drafts check `format`, and ignore whatever stands beside a `$ref`."""
    return "draft-0" in str(as_map(schema).get("$schema"))


@dataclass(frozen=True)
class Shape:
    types: frozenset[str] = frozenset(_TYPE_NAMES.values())
    texts: frozenset[str] | None = None
    """The only strings that it may be, if they are listed."""
    names: frozenset[str] = frozenset()
    """The properties that the schema speaks of."""
    required: frozenset[str] = frozenset()

    def allows(self, value: Json) -> bool:
        if isinstance(value, str) and self.texts is not None and value not in self.texts:
            return False
        return type_of(value) in self.types

    def __and__(self, other: "Shape") -> "Shape":
        lists = [shape.texts for shape in (self, other) if shape.texts is not None]
        texts = frozenset.intersection(*lists) if lists else None
        names, required = self.names | other.names, self.required | other.required
        return Shape(self.types & other.types, texts, names, required)

    def __or__(self, other: "Shape") -> "Shape":
        if not (self.types and other.types):
            return self if self.types else other
        texts: frozenset[str] | None = frozenset()
        for shape in (self, other):
            if "string" in shape.types and texts is not None:
                texts = None if shape.texts is None else texts | shape.texts
        names, required = self.names | other.names, self.required & other.required
        return Shape(self.types | other.types, texts, names, required)

    def __str__(self) -> str:
        return " or ".join(sorted(self.types))


ANYTHING = Shape()
NOTHING = Shape(frozenset())


class Shapes:
    """Of one valid schema. All the questions put to it share an allowance of work."""

    def __init__(self, schema: Json) -> None:
        self._root = schema
        self._work_left = _MAX_WORK
        self._known: dict[tuple[str, ...], Shape] = {(): self._at(schema, (), 0)}

    def at(self, segments: tuple[str, ...]) -> Shape:
        if segments not in self._known:
            self._known[segments] = self._at(self._root, segments, 0)
        return self._known[segments]

    def misspelling(self, segments: tuple[str, ...]) -> tuple[str, str] | None:
        """A key of the path that the schema lacks, and the very similar one that it has."""
        for position, key in enumerate(segments[:MAX_DEPTH]):
            names = self.at(segments[:position]).names
            if key not in names and self._work_left > 0:
                self._work_left -= 10 * len(names)
                by_spelling = {_spelling(name): name for name in sorted(names)}
                near = difflib.get_close_matches(_spelling(key), by_spelling, n=1, cutoff=0.8)
                if near:
                    return key, by_spelling[near[0]]
        return None

    def _at(self, schema: Json, segments: tuple[str, ...], depth: int) -> Shape:
        self._work_left -= 1
        if not isinstance(schema, dict) or self._work_left < 0 or depth > MAX_DEPTH:
            return NOTHING if schema is False else ANYTHING
        if schema is not self._root and schema.keys() & {"$id", "id"}:
            return ANYTHING  # Its references are relative to itself.

        def within(part: Json) -> Shape:
            return self._at(part, segments, depth + 1)

        referred = within(self._target(schema.get("$ref")))
        if "$ref" in schema and is_before_2019(self._root):
            return referred
        shape = self._own(schema)
        if segments:
            shape = self._inside(schema, shape, segments, depth + 1)
        parts = [shape, referred, *map(within, as_list(schema.get("allOf", [])))]
        for keyword in schema.keys() & {"anyOf", "oneOf"}:
            parts.append(reduce(operator.or_, map(within, as_list(schema[keyword])), NOTHING))
        return reduce(operator.and_, parts)

    def _own(self, schema: dict[str, Json]) -> Shape:
        required = frozenset(map(str, as_list(schema.get("required", []))))
        names = required.union(as_map(schema.get("properties")))
        types = as_list(schema.get("type", [*ANYTHING.types]))
        shape = Shape(
            frozenset("number" if name == "integer" else str(name) for name in types),
            names=names,
            required=required,
        )
        choices = [schema["const"]] if "const" in schema else as_list(schema.get("enum", []))
        self._work_left -= (len(names) + len(choices)) // 10
        if not choices:
            return shape
        texts = frozenset(choice for choice in choices if isinstance(choice, str))
        return shape & Shape(frozenset(map(type_of, choices)), texts)

    def _inside(
        self, schema: dict[str, Json], own: Shape, segments: tuple[str, ...], depth: int
    ) -> Shape:
        key, rest = segments[0], segments[1:]
        shape = NOTHING
        if "object" in own.types:
            others = "patternProperties" in schema or schema.get("additionalProperties")
            shape |= self._at(as_map(schema.get("properties")).get(key, others), rest, depth)
        if "array" in own.types and key.isdecimal():
            shape |= self._at("prefixItems" in schema or schema.get("items"), rest, depth)
        return shape

    def _target(self, reference: Json) -> Json:
        if not isinstance(reference, str):
            return None
        start, *keys = unquote(reference).split("/")
        segments = tuple(key.replace("~1", "/").replace("~0", "~") for key in keys)
        return Path(reference, segments).resolve(self._root) if start == "#" else None


def _spelling(name: str) -> str:
    return name[:70].lower().replace("_", "").replace("-", "")

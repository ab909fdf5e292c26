"""How large a JSON Schema is once its references are followed, which is what it costs to use."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NoReturn

import jsonschema_rs

from foliot import jsontext
from foliot.jsontext import Json
from foliot.logs import quoted
from foliot.workflows.display import one_line

MAX_SUBSCHEMAS = 10_000
MAX_REFERENCED_CHARACTERS = 1024 * 1024

_BASE = "json-schema:///"
_SAME_VALUE = {"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas"}
_BY_NAME = {"properties", "patternProperties", "dependentSchemas", "dependencies"}
_UNEVALUATED = {"unevaluatedProperties", "unevaluatedItems"}
_APPLICATORS = (
    _SAME_VALUE
    | _BY_NAME
    | _UNEVALUATED
    | {"items", "prefixItems", "additionalItems", "contains"}
    | {"additionalProperties", "propertyNames", "contentSchema"}
)


class UnusableSchema(ValueError):
    """Says why, as the end of a sentence about the schema."""


@dataclass
class SchemaSize:
    subschemas: int = 0
    alternatives: int = 0
    """The subschemas that lie under an `anyOf` or `oneOf`."""
    referenced_characters: int = 0
    patterns: Counter[str] = field(default_factory=Counter)
    keywords: Counter[str] = field(default_factory=Counter)
    most_repeats: int = 1
    """Of one subschema, for the sake of `unevaluatedProperties` and `unevaluatedItems`."""


def measure(schema: Json) -> SchemaSize:
    """Stops at the first limit that is passed, so a schema that explodes is cheap to refuse."""
    size = SchemaSize()
    try:
        registry = jsonschema_rs.Registry([(_BASE, schema)], retriever=_refuse_to_fetch)
        id_keyword = "id" if _is_draft_4(schema) else "$id"
        _Walk(size, id_keyword).visit(schema, registry.resolver(_BASE), depth=0)
    except UnusableSchema:
        raise
    except (jsonschema_rs.ReferencingError, ValueError) as error:
        raise UnusableSchema(
            "may refer only to its own parts, such as '#/$defs/name', and nothing is fetched: "
            + one_line(str(error), 200)
        ) from None
    return size


def _refuse_to_fetch(uri: str) -> NoReturn:
    raise LookupError("it is outside this schema")


def _is_draft_4(schema: Json) -> bool:
    return isinstance(schema, dict) and "draft-04" in str(schema.get("$schema"))


class _Walk:
    def __init__(self, size: SchemaSize, id_keyword: str) -> None:
        self._size = size
        self._id_keyword = id_keyword
        self._open_references: set[tuple[str, str]] = set()

    def visit(
        self,
        schema: Json,
        resolver: jsonschema_rs.Resolver,
        depth: int,
        *,
        times: int = 1,
        alternative: bool = False,
        entered: bool = False,
    ) -> None:
        self._count(depth, times, alternative)
        if not isinstance(schema, dict):
            return
        if dynamic := schema.keys() & {"$dynamicRef", "$recursiveRef"}:
            raise UnusableSchema(f"must not use {min(dynamic)}. Use $ref")
        own_id = schema.get(self._id_keyword)
        if not entered and isinstance(own_id, str) and not own_id.startswith("#"):
            resolver = self._look_up(resolver, own_id).resolver
        self._note_patterns(schema)
        self._size.keywords.update(schema.keys())
        # To learn what is left unevaluated, the validator applies these subschemas a second time.
        again = times * 2 if schema.keys() & _UNEVALUATED else times
        for keyword, child in _subschemas(schema):
            self.visit(
                child,
                resolver,
                depth + 1,
                times=again if keyword in _SAME_VALUE else times,
                alternative=alternative or keyword in ("anyOf", "oneOf"),
            )
        if isinstance(reference := schema.get("$ref"), str):
            place = (resolver.base_uri, reference)
            if place in self._open_references:
                raise UnusableSchema(
                    f"must not be recursive, and $ref {quoted(reference)} leads back to itself"
                )
            target = self._look_up(resolver, reference)
            self._open_references.add(place)
            self.visit(
                target.contents,
                target.resolver,
                depth + 1,
                times=again,
                alternative=alternative,
                entered=True,
            )
            self._open_references.remove(place)

    def _count(self, depth: int, times: int, alternative: bool) -> None:
        self._size.subschemas += times
        self._size.most_repeats = max(self._size.most_repeats, times)
        self._size.alternatives += times if alternative else 0
        if self._size.subschemas > MAX_SUBSCHEMAS:
            _too_large(f"{MAX_SUBSCHEMAS} subschemas")
        if depth > jsontext.MAX_DEPTH:
            _too_large(f"{jsontext.MAX_DEPTH} levels")

    def _look_up(self, resolver: jsonschema_rs.Resolver, reference: str) -> jsonschema_rs.Resolved:
        target = resolver.lookup(reference)
        self._size.referenced_characters += len(str(target.contents))
        if self._size.referenced_characters > MAX_REFERENCED_CHARACTERS:
            _too_large("1 MiB")
        return target

    def _note_patterns(self, schema: dict[str, Json]) -> None:
        if isinstance(schema.get("pattern"), str):
            self._size.patterns[schema["pattern"]] += 1
        if isinstance(schema.get("patternProperties"), dict):
            self._size.patterns.update(schema["patternProperties"].keys())


def _too_large(limit: str) -> NoReturn:
    raise UnusableSchema(f"must NOT have more than {limit} once its references are expanded")


def _subschemas(schema: dict[str, Json]) -> Iterator[tuple[str, Json]]:
    for keyword, value in schema.items():
        if keyword in _BY_NAME and isinstance(value, dict):
            yield from ((keyword, child) for child in value.values())
        elif keyword in _APPLICATORS:
            yield from ((keyword, child) for child in (value if type(value) is list else [value]))

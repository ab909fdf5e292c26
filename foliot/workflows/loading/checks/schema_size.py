"""How large a JSON Schema is once its references are followed, which is what it costs to use."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NoReturn

import jsonschema_rs

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.workflows.loading.faults import Location
from foliot.workflows.loading.written import items_at
from foliot.workflows.model.display import one_line

MAX_SUBSCHEMAS = 10_000
MAX_REFERENCED_CHARACTERS = 1024 * 1024

_Place = tuple[str, str]
"""A base URI, and a reference that was made from it."""

_BASE = "json-schema:///"
_ALTERNATIVES = ("anyOf", "oneOf")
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
    most_branches: int = 1
    """The members of one `anyOf`, `oneOf` or `allOf` that have subschemas or a reference."""
    recursive: bool = False
    """If so, the other figures do not follow references to their end, since there is none."""


def measure(schema: Json, max_subschemas: int = MAX_SUBSCHEMAS) -> SchemaSize:
    """Stops at the first limit that is passed, so a schema that explodes is cheap to refuse."""
    size = SchemaSize()
    try:
        registry = jsonschema_rs.Registry([(_BASE, schema)], retriever=_refuse_to_fetch)
        id_keyword = "id" if _is_draft_4(schema) else "$id"
        _Walk(size, id_keyword, max_subschemas).cover(schema, registry.resolver(_BASE))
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
    def __init__(self, size: SchemaSize, id_keyword: str, max_subschemas: int) -> None:
        self._size = size
        self._id_keyword = id_keyword
        self._max_subschemas = max_subschemas
        self._open: set[_Place] = set()
        self._seen: set[_Place] = set()
        self._put_off: deque[tuple[_Place, jsonschema_rs.Resolved]] = deque()

    def cover(self, schema: Json, resolver: jsonschema_rs.Resolver) -> None:
        self._visit(schema, resolver, depth=0)
        while self._put_off:
            place, target = self._put_off.popleft()
            self._visit(target.contents, target.resolver, 0, entered=True, followed=(place,))

    def _visit(
        self,
        schema: Json,
        resolver: jsonschema_rs.Resolver,
        depth: int,
        *,
        times: int = 1,
        alternative: bool = False,
        entered: bool = False,
        followed: tuple[_Place, ...] = (),
    ) -> None:
        """`followed` has the references that led here without going further into the value."""
        self._count(depth, times, alternative)
        if not isinstance(schema, dict):
            return
        if dynamic := schema.keys() & {"$dynamicRef", "$recursiveRef"}:
            raise UnusableSchema(f"must not use {min(dynamic)}. Use $ref")
        own_id = schema.get(self._id_keyword)
        if not entered and isinstance(own_id, str) and not own_id.startswith("#"):
            resolver = self._look_up(resolver, own_id).resolver
        self._note_keywords(schema)
        # To learn what is left unevaluated, the validator applies these subschemas a second time.
        again = times * 2 if schema.keys() & _UNEVALUATED else times
        for (keyword, *_), child in subschemas(schema):
            self._visit(
                child,
                resolver,
                depth + 1,
                times=again if keyword in _SAME_VALUE else times,
                alternative=alternative or keyword in _ALTERNATIVES,
                followed=followed if keyword in _SAME_VALUE else (),
            )
        if not isinstance(reference := schema.get("$ref"), str):
            return
        place = (resolver.base_uri, reference)
        if place in followed:
            raise UnusableSchema(
                f"must not go round in a circle, and $ref {quoted(reference)} leads back to "
                "itself without entering a property or an item"
            )
        self._size.recursive |= place in self._open
        if self._size.recursive and not followed:
            # Models that refer to each other have countless paths, so each is visited once.
            if place not in self._seen:
                self._seen.add(place)
                self._put_off.append((place, self._look_up(resolver, reference)))
            return
        target = self._look_up(resolver, reference)
        self._open.add(place)
        self._visit(
            target.contents,
            target.resolver,
            depth + 1,
            times=again,
            alternative=alternative,
            entered=True,
            followed=(*followed, place),
        )
        self._open.discard(place)

    def _count(self, depth: int, times: int, alternative: bool) -> None:
        self._size.subschemas += times
        self._size.most_repeats = max(self._size.most_repeats, times)
        self._size.alternatives += times if alternative else 0
        if self._size.subschemas > self._max_subschemas:
            _too_large(f"{self._max_subschemas} subschemas")
        if depth > jsontext.MAX_DEPTH:
            _too_large(f"{jsontext.MAX_DEPTH} levels")

    def _look_up(self, resolver: jsonschema_rs.Resolver, reference: str) -> jsonschema_rs.Resolved:
        target = resolver.lookup(reference)
        self._size.referenced_characters += len(str(target.contents))
        if self._size.referenced_characters > MAX_REFERENCED_CHARACTERS:
            _too_large("1 MiB")
        return target

    def _note_keywords(self, schema: dict[str, Json]) -> None:
        self._size.keywords.update(schema.keys())
        for keyword in (*_ALTERNATIVES, "allOf"):
            if isinstance(options := schema.get(keyword), list):
                branches = sum(map(_leads_further, options))
                self._size.most_branches = max(self._size.most_branches, branches)
        if isinstance(schema.get("pattern"), str):
            self._size.patterns[schema["pattern"]] += 1
        if isinstance(schema.get("patternProperties"), dict):
            self._size.patterns.update(schema["patternProperties"].keys())


def _too_large(limit: str) -> NoReturn:
    raise UnusableSchema(f"must NOT have more than {limit} once its references are expanded")


def _leads_further(schema: Json) -> bool:
    return isinstance(schema, dict) and ("$ref" in schema or bool(schema.keys() & _APPLICATORS))


def subschemas(schema: dict[str, Json]) -> Iterator[tuple[Location, Json]]:
    """Those that the schema applies, each with its place in it."""
    for keyword, value in schema.items():
        if keyword in _BY_NAME and isinstance(value, dict):
            yield from (((keyword, name), child) for name, child in value.items())
        elif keyword in _APPLICATORS:
            yield from items_at(value, (keyword,))

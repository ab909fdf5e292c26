"""Splitting stored JSON as text gives what parsing it would."""

import json
from copy import deepcopy
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from foliot.common import jsonparts, jsontext
from foliot.engine.values import payloads
from foliot.engine.values.scope import Scope
from foliot.workflows.model.conditions import OPERATORS, Condition
from foliot.workflows.model.paths import MISSING, Path
from tests.support.merge_patch import merge_patch

KEYS = st.sampled_from(["a", "b", "0", "1", "é\U0001f600", '"\0'])
SCALARS = st.sampled_from(
    [None, True, 0, 1, 1.0, 10**30, 1e30, -0.5, "", "{", "]\\", '\\"\U0001f600\n']
)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3)
)
OBJECTS = st.dictionaries(KEYS, VALUES, max_size=3)
PATHS = st.lists(KEYS, max_size=3).map(lambda keys: Path("", ("params", *keys)))

seeded = settings(max_examples=200, derandomize=True, database=None, deadline=None)


def scope_of(params):
    return Scope(SimpleNamespace(params=jsontext.dump(params), effort=0))


@seeded
@given(OBJECTS, OBJECTS)
def test_a_patch(state, patch):
    patched = payloads.patched_state(jsontext.dump(state), jsontext.dump(patch))
    assert patched == jsontext.dump(merge_patch(state, patch))


@seeded
@given(OBJECTS, PATHS, st.sampled_from(OPERATORS), VALUES)
def test_a_path_and_a_condition_on_it(params, path, operator, operand):
    found, part = path.resolve({"params": params}), scope_of(params).part(path)
    assert part is MISSING if found is MISSING else jsonparts.text_of(part) == jsontext.dump(found)
    operand = {"in": [operand, 1], "exists": True}.get(operator, operand)
    condition = Condition(path, operator, operand)
    assert scope_of(params).holds(condition) is condition.holds_for(found)


@seeded
@given(OBJECTS, PATHS)
def test_what_is_left_without_a_list(params, path):
    root = {"params": deepcopy(params)}
    holder = Path("", path.segments[:-1]).resolve(root)
    if isinstance(path.resolve(root), list):
        if isinstance(holder, dict):
            del holder[path.segments[-1]]
        else:
            holder[int(path.segments[-1])] = None
    assert json.loads(scope_of(params).source_without_list(path)) == root["params"]


def test_a_large_value_is_not_parsed_to_find_that_it_is_not_a_small_one(monkeypatch):
    scope, path = scope_of({"a": list(range(1000))}), Path.parse("params.a")
    monkeypatch.setattr(jsontext, "load", None)
    cases = [("eq", []), ("ne", []), ("exists", True), ("gt", 1), ("in", [1, []])]
    holds = [scope.holds(Condition(path, *case)) for case in cases]
    assert holds == [False, True, True, False, False]


def levels_of(value):
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(levels_of, value.values() if isinstance(value, dict) else value), default=0)


@seeded
@given(VALUES)
def test_the_depth_that_is_read_from_the_text(value):
    assert jsontext.depth(json.dumps(value, indent=1)) == levels_of(value)

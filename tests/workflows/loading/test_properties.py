"""Whatever the input, the answer is a result or a refusal that a person can read."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foliot.common import jsontext
from foliot.workflows.loading.faults import InvalidWorkflow
from foliot.workflows.model.conditions import OPERATORS, Condition
from foliot.workflows.model.filters import FilterCondition
from foliot.workflows.model.paths import InvalidPath, Path
from tests.workflows.samples import NIGHTLY, ORDERS, load

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

DOCUMENT = load(ORDERS).document
KEYS = (
    "all path value header mode hmac sleep wait when in retry seconds reserve _schema key "
    "signal workflow for_each limit name item params"
)
SCHEMA_KEYS = (
    "$ref $id $schema $defs $anchor # #/$defs type items properties anyOf oneOf not pattern "
    "required enum minimum maxItems contains maxContains dependentRequired propertyNames "
    "unevaluatedProperties patternProperties string object"
)
YAML_PIECES = [*"\n\t :-[]{},#&*!|>'\"%?\\\x85\ufeff", "&a ", "*a", "<<: ", "---\n", "\n  "]


def values(vocabulary):
    words = st.sampled_from(vocabulary.split()) | st.text(max_size=4)
    numbers = st.integers() | st.floats(allow_nan=False, allow_infinity=False)
    return st.recursive(
        st.none() | st.booleans() | numbers | words,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
        max_leaves=6,
    )


def slots(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def load_or_refuse(source):
    try:
        workflow = load(source)
    except InvalidWorkflow as error:
        assert all(fault.line >= 1 for fault in error.faults)
        for line in str(error).split("\n"):
            assert line.startswith("Invalid workflow: ") and line.isprintable()
        return None
    assert all(warning.isprintable() for warning in workflow.warnings)
    assert load(jsontext.dump(workflow.document)).steps == workflow.steps
    return workflow


@seeded
@given(st.binary(max_size=40) | st.lists(st.sampled_from([*YAML_PIECES, "a"])).map("".join))
def test_any_file(source):
    assert load_or_refuse(source) is None


@seeded
@given(st.integers(0, len(ORDERS)), st.integers(0, 6), st.lists(st.sampled_from(YAML_PIECES)))
def test_any_slip_of_the_hand(position, deleted, typed):
    load_or_refuse(ORDERS[:position] + "".join(typed[:3]) + ORDERS[position + deleted :])


@pytest.mark.parametrize("original", [DOCUMENT, load(NIGHTLY).document], ids=["orders", "nightly"])
@seeded
@given(st.data(), values(KEYS), st.none() | st.sampled_from(KEYS.split()))
def test_any_value_in_any_place(original, data, value, new_key):
    document = copy.deepcopy(original)
    places = list(slots(document))
    parent, key = places[data.draw(st.sampled_from(range(len(places))))]
    parent[new_key if new_key and isinstance(parent, dict) else key] = value
    load_or_refuse(json.dumps(document))


@seeded
@given(
    st.dictionaries(st.sampled_from(SCHEMA_KEYS.split()), values(SCHEMA_KEYS), max_size=2),
    values(SCHEMA_KEYS),
)
def test_any_schema_and_parameters(schema, params):
    if workflow := load_or_refuse(json.dumps({**DOCUMENT, "params_schema": schema})):
        assert (workflow.params_schema.problem(params) or "").isprintable()


@seeded
@given(st.text("ab0.[]\"'\\ é", max_size=8), values("a b 0"), values("a b 0"))
def test_any_path_over_any_body(text, body, operand):
    try:
        path = Path.parse(f"body{text}")
    except InvalidPath:
        path = Path.parse("body")
    root = {"body": body}
    assert FilterCondition(path, ("a",)).explain(root).isprintable()
    assert FilterCondition(path, ("a",)).holds(root) is (path.resolve(root) == "a")
    holds = {
        name: Condition(path, name, [operand] if name == "in" else operand).holds_for(
            path.resolve(root)
        )
        for name in OPERATORS
    }
    assert holds["eq"] is holds["in"] is not holds["ne"]
    assert not (holds["gt"] and holds["lte"])


@seeded
@given(st.lists(st.text(), max_size=4))
def test_any_key_can_be_named(keys):
    text = "body" + "".join(f"[{json.dumps(key)}]" for key in keys).replace("\x7f", r"\u007f")
    assert Path.parse(text).segments == ("body", *keys)

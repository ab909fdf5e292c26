import json
import select
import socket

import pytest

from tests.workflows.samples import load, only_fault


def source(schema):
    return json.dumps({"id": "w", "steps": {"a": None}, "params_schema": schema})


def problem(schema, params):
    return load(source(schema)).params_schema.problem(params)


def doubling(levels):
    pairs = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(levels)}
    return {"$defs": {**pairs, f"d{levels}": {"type": "string"}}, "$ref": "#/$defs/d0"}


@pytest.mark.parametrize(
    ("rule", "value", "expected"),
    [
        ({"type": "number"}, "private", " must be number"),
        ({"enum": ["a"]}, "private", " must be equal to one of the allowed values"),
        ({"const": "a"}, "private", " must be equal to constant"),
        ({"pattern": "^(a+)+$"}, "a" * 5000 + "!", ' must match pattern "^(a+)+$"'),
        ({"maxLength": 2}, "a\0b", " must NOT have more than 2 characters"),
        ({"maximum": 2**53}, 2**53 + 1, f" must be <= {2**53}"),
        ({"exclusiveMaximum": 2**70}, 2**70, f" must be < {2**70}"),
        ({"multipleOf": 2}, 3, " must be multiple of 2"),
        ({"required": ["b"]}, {}, " must have required property 'b'"),
        ({"items": {"type": "string"}}, ["a", 1], "/1 must be string"),
        ({"additionalProperties": False}, {"b": 1}, " must NOT have additional properties (b)"),
        ({"additionalProperties": {"type": "null"}}, {"a/\n": 1}, r"/a~1\n must be null"),
        ({"anyOf": [{"type": "null"}]}, "private", " must match a schema in anyOf"),
        ({"oneOf": [{}, {}]}, "private", " must match exactly one schema in oneOf"),
        ({"contains": {}, "minContains": 2}, [1], " must contain at least 2 valid item(s)"),
        (False, 1, " must NOT be present"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_wording(rule, value, expected):
    assert problem({"properties": {"id": rule}}, {"id": value}) == f"/id{expected}"


def test_valid_parameters():
    schema = {"properties": {"id": {"type": "integer"}, "note": {"const": "a\0b"}}}
    assert problem(schema, {"id": 10**40, "note": "a\0b"}) is None


def test_references_within_the_schema():
    schema = {
        "$id": "https://example.com/order",
        "properties": {"a": {"$ref": "#/$defs/n"}, "b": {"$ref": "#n"}, "$ref": {"const": "#"}},
        "$defs": {"n": {"$anchor": "n", "type": "number"}},
    }
    assert problem(schema, {"a": 1, "b": "x"}) == "/b must be number"


def test_the_draft_that_the_schema_names():
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "items": [{"type": "string"}]}
    assert problem(schema, [1]) == "/0 must be string"


def test_large_parameters_under_alternatives_are_refused_without_a_place():
    schema = {"properties": {"a": {"anyOf": [{"items": {"type": "string"}}, {"type": "null"}]}}}
    assert problem(schema, {"a": [1] * 400_000}) == "must match params_schema"


def test_references_that_double():
    assert problem(doubling(10), "text") is None
    assert "once its references are expanded" in only_fault(source(doubling(40)))


def test_nested_unevaluated_properties():
    schema = {}
    for _ in range(30):
        schema = {"allOf": [schema], "unevaluatedProperties": False}
    assert "more than 10000 subschemas" in only_fault(source(schema))


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ("object", " must be object or boolean"),
        ({"type": "strin"}, "/type must be equal to one of the allowed values (line 1). Did you"),
        ({"required": "a"}, "/required must be array"),
        ({"pattern": "(?=a"}, "/pattern must be a regular expression"),
        ({"$ref": "#"}, " must not go round in a circle"),
        ({"items": {"$ref": "#"}, "not": {"anyOf": [{"$ref": "#/not"}]}}, " must not go round"),
        ({"$dynamicAnchor": "a", "items": {"$dynamicRef": "#a"}}, " must not use $dynamicRef"),
        ({"$ref": "#/$defs/absent"}, " may refer only to its own parts"),
    ],
)
def test_unusable_schemas(schema, expected):
    assert only_fault(source(schema)).startswith(f"params_schema{expected}")


@pytest.mark.parametrize("keyword", ["$ref", "$schema"])
def test_nothing_is_fetched(keyword, tmp_path):
    (tmp_path / "schema.json").write_text("{}")
    with socket.create_server(("127.0.0.1", 0)) as server:
        for url in (
            f"http://127.0.0.1:{server.getsockname()[1]}/s",
            f"file://{tmp_path}/schema.json",
        ):
            assert "nothing is fetched" in only_fault(source({keyword: url}))
        assert select.select([server], [], [], 0)[0] == []


def reference(name):
    return {"$ref": f"#/$defs/{name}"}


def nest(leaf, levels, wrap):
    for _ in range(levels):
        leaf = wrap(leaf)
    return leaf


def test_a_tree_with_an_optional_link():
    node = {
        "type": "object",
        "properties": {
            "name": {"type": "string"},
            "children": {"type": "array", "items": reference("Node")},
            "parent": {"anyOf": [reference("Node"), {"type": "null"}]},
        },
    }
    schema = {"$defs": {"Node": node}, **reference("Node")}
    assert problem(schema, nest({"name": "a"}, 45, lambda child: {"children": [child]})) is None
    wrong = nest({"name": 1}, 8, lambda child: {"parent": None, "children": [child]})
    assert problem(schema, wrong) == "/children/0" * 8 + "/name must be string"


def test_many_models_that_all_refer_to_each_other():
    any_model = {"anyOf": [reference(number) for number in range(50)]}
    models = {
        number: {"type": "object", "properties": {"kind": {"const": number}, "inner": any_model}}
        for number in range(50)
    }
    schema = load(source({"$defs": models, **reference(0)})).params_schema
    assert schema.problem({"inner": {"kind": 49, "inner": {"kind": 7}}}) is None
    assert schema.problem({"kind": 1}) == "/kind must be equal to constant"
    assert schema.problem(nest(1, 30, lambda inner: {"inner": inner})) == "must match params_schema"


def test_look_around_and_back_references():
    address = r"^(?!\.)(?!.*\.\.)[a-z.]+@[a-z.]+$"
    schema = {"properties": {"to": {"pattern": address}, "pair": {"pattern": r"^(a+)+\1$"}}}
    assert problem(schema, {"to": "a.b@example.com", "pair": "aa"}) is None
    assert problem(schema, {"to": "a..b@example.com"}) == f'/to must match pattern "{address}"'
    endless = {"pair": "a" * 50 + "!"}
    assert problem(schema, endless) == "/pair must take fewer steps to check against its pattern"


def test_look_aheads_share_the_allowance_for_patterns():
    assert problem({"pattern": r"(?=\p{L}{20}a*)b*"}, "a" * 20) is None
    assert "very large repeats" in only_fault(source({"pattern": r"(?=\p{L}{20}a*)b*" * 500}))

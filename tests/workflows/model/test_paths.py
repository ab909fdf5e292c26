import pytest

from foliot.workflows.model.conditions import Condition
from foliot.workflows.model.filters import FilterCondition
from foliot.workflows.model.paths import MISSING, InvalidPath, Path

ROOT = {
    "body": {
        "app.name": "x",
        "app": {"name": "y"},
        "items": [{"sku": "A"}],
        "codes": {"0": "zero"},
        "head_commit": None,
        "deleted": True,
        "id": 9007199254740993,
        'say "hi"': 1,
    },
    "headers": {"x-source": "helpdesk", "x-a.b": "dotted"},
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("body.app.name", "y"),
        ('body["app.name"]', "x"),
        ("body['app.name']", "x"),
        ('body["app"].name', "y"),
        (r'body["say \"hi\""]', 1),
        ("body.items.0.sku", "A"),
        ("body.items[0].sku", "A"),
        ("body.codes.0", "zero"),
        ("body.head_commit", None),
        ("body.head_commit.id", MISSING),
        ("body.items.1", MISSING),
        ("body.items.-1", MISSING),
        ("body.items." + "9" * 5000, MISSING),
        ("body.app.name.0", MISSING),
        ("body.absent.deeper", MISSING),
        ("headers.X-Source", "helpdesk"),
        ("headers.X-A.b", "dotted"),
        ('headers["X-A.b"]', "dotted"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_resolve(text, expected):
    assert Path.parse(text).resolve(ROOT) == expected


@pytest.mark.parametrize(
    "text", ["", ".a", "a.", "a..b", "a[b]", 'a["b"', 'a["b"]c', "a. b", "a\n", r'a["\q"]']
)
def test_malformed_paths(text):
    with pytest.raises(InvalidPath):
        Path.parse(text)


@pytest.mark.parametrize(
    ("found", "operator", "operand", "holds"),
    [
        (5, "eq", 5.0, True),
        (5, "eq", "5", False),
        (1, "eq", True, False),
        (None, "eq", None, True),
        (5, "ne", "5", True),
        (5, "gt", 5, False),
        (5, "gte", 5, True),
        (9007199254740993, "gt", 9007199254740992, True),
        (10**400, "lt", 1.5, False),
        ("2026-01-01", "lte", "2026-02-01", True),
        ("6", "gt", 5, False),
        (True, "gt", 0, False),
        (None, "lt", 1, False),
        (1, "in", [True, "1"], False),
        ("b", "in", ["a", "b"], True),
        (None, "exists", True, True),
        (MISSING, "exists", False, True),
        (MISSING, "exists", True, False),
        (MISSING, "ne", None, True),
        (MISSING, "eq", None, False),
        (MISSING, "in", [None], False),
        (MISSING, "lt", 1, False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_conditions_are_typed(found, operator, operand, holds):
    params = {} if found is MISSING else {"a": found}
    path = Path.parse("params.a")
    assert Condition(path, operator, operand).holds_for(path.resolve({"params": params})) is holds


def test_a_condition_describes_itself():
    assert (
        Condition(Path.parse("params.total"), "gt", 100000).describe() == "params.total gt 100000"
    )


@pytest.mark.parametrize(
    ("path", "value", "holds"),
    [
        ("body.deleted", "true", True),
        ("body.deleted", "false", False),
        ("body.id", "9007199254740993", True),
        ("body.id", "9007199254740992", False),
        ("body.head_commit", "null", False),
        ("body.app", '{"name":"y"}', False),
        ("body.absent", "", False),
    ],
)
def test_filters_compare_json_text(path, value, holds):
    assert FilterCondition(Path.parse(path), (value,)).holds(ROOT) is holds


def test_a_filter_explains_itself_on_one_short_line():
    condition = FilterCondition(Path.parse("body.type"), ("a", "b"))
    assert condition.explain({"body": {}}) == 'body.type is missing, expected one of ["a","b"]'
    explanation = condition.explain({"body": {"type": "\x1b[2J\n\x85\u2028" + "x" * 10_000}})
    assert explanation.startswith(r'body.type is "\u001b[2J\n\x85\u2028xx')
    assert len(explanation) < 200

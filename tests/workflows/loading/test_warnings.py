"""Files that load, though they cannot mean what they say."""

import json
import re

import pytest

from tests.support.process import REPO
from tests.workflows.samples import NIGHTLY, ORDERS, load

SCHEMA = """params_schema:
  type: object
  additionalProperties: false
  properties:
    repo: { type: string }
    number: { type: integer }
    tier: { anyOf: [{ $ref: "#/$defs/tier" }, { type: "null" }] }
    tags: { type: array, items: { type: string } }
    owner: { type: object, properties: { user_id: {} } }
  $defs: { tier: { enum: [gold, free] } }
"""
EARLIER = """steps:
  a:
  wait: { wait: { signal: approved, fail_on: rejected } }
  fan: { for_each: params.tags }
  child: { workflow: { id: other } }
"""


def warnings(more, steps="steps: { a: }"):
    return load(f"id: w\n{more}\n{steps}").warnings


def of_a_step(keys):
    return warnings(SCHEMA, f"{EARLIER}  b: {{ depends_on: [a, wait, fan, child], {keys} }}")


def of_a_trigger(keys, more=""):
    return warnings(f"trigger: {{ type: webhook, auth: {{ mode: none }}, {keys} }}\n{more}")


def test_a_warning_gives_its_place_line_and_remedy():
    assert of_a_step("when: { path: steps.a.status, eq: succeeded }") == (
        'steps/b/when/eq: steps.a.status is never "succeeded", so the step never runs (line 18). '
        "It may be 'completed', 'failed', 'skipped'.",
    )


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("when: { path: steps.a.status, ne: error }", "so this always holds"),
        ("when: { path: steps.a.status, in: [completed, running] }", 'is never "running"'),
        ("when: { path: steps.a.status, exists: false }", "holds for no status"),
        ("when: { path: steps.a.status, eq: failed }", "'all_success' skips it when 'a' is failed"),
        ("trigger_rule: none_failed, when: { path: steps.a.status, eq: failed }", "skips it"),
        ("when: { path: steps.wait.output.signal, eq: approve }", "'approved', 'rejected'"),
        ("when: { path: steps.wait.output.by, exists: true }", "with 'signal' and 'payload'"),
        ("when: { path: steps.fan.output.ok, eq: true }", "output is a list"),
        ("when: { path: steps.child.output.total, gt: 1 }", "with 'runId', 'state' and"),
        ('when: { path: params.number, gt: "5" }', 'is number, never "5"'),
        ("when: { path: params.repo, eq: [a, b] }", "use 'in'"),
        ("when: { path: params.tier, eq: Gold }", "It may be 'free', 'gold'."),
        ("when: { path: params.tags.length, gt: 0 }", "rules out 'params.tags.length'"),
        ("when: { path: params.tags.0.name, eq: a }", "rules out"),
        ("when: { path: params.owner.userId, eq: 1 }", "Did you mean 'user_id'?"),
        ("when: { path: state.a, eq: params.repo }", "never a path or a template"),
        ("when: [{ path: state.a, eq: 1 }, { path: state.a, eq: 2 }]", "no value of state.a"),
        ("for_each: params.repo", "needs a list, and 'params.repo' is always string"),
        ("for_each: steps.a.output.*.id", "is read as one path"),
        ("sleep: { until: params.number }", "needs a time"),
        ("signal: { workflow: o, name: n, key: params.owner }", "needs text or a number"),
        ("workflow: { id: o, params_map: { x: params.zone } }", "rules out 'params.zone'"),
        ("retry: { max_delay_ms: 60 }", "below the first delay, 1000 ms"),
        ("limit: { hold: true, key: params.zone }", "so unrelated tasks share one limit"),
        ("heartbeat_seconds: 120", "ends after 60 s"),
    ],
)
def test_a_doubtful_step(keys, expected):
    (warning,) = of_a_step(keys)
    assert expected in warning


@pytest.mark.parametrize(
    "keys",
    [
        "trigger_rule: all_done, when: { path: steps.a.status, in: [failed, skipped] }",
        "trigger_rule: one_failed, when: { path: steps.a.status, eq: completed }",
        "when: [{ path: params.tier, in: [gold, null] }, { path: params.number, lt: 1.5 }]",
        "when: [{ path: params.owner.name, eq: 1 }, { path: params.tags.0, eq: a }]",
        "when: [{ path: state.a, in: [1, 2] }, { path: state.a, gt: 1 }]",
        "when: { path: steps.wait.output.signal, eq: null }",
        "when: { path: steps.fan.output.0.ok, eq: true }",
        """when: { path: 'state["a,b"]', eq: 1 }""",
        "for_each: params.tags, workflow: { id: o, params_map: { x: item.id } }",
    ],
)
def test_a_sound_step(keys):
    assert of_a_step(keys) == ()


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ('concurrency: { key: "params.a,params.b" }', "so unrelated runs share one queue"),
        (SCHEMA + "concurrency: { key: [params.number, params.tags] }", "key/1: needs text or"),
        ("key: params.a-params.b", "is read as one path"),
        (SCHEMA + 'key: "params.repo,params.number"', "so runs have no key"),
        (SCHEMA + "key: params.branch", "rules out 'params.branch'"),
        (SCHEMA + "concurrency: { key: params.tags }", "is always array"),
        ("params_schema: { required: [order_id] }\nkey: params.orderId", "mean 'order_id'?"),
        ("params_schema: { properties: { a: { default: 1 } } }", "a/default is not applied (line"),
        ("params_schema: { allOf: [{ default: 1 }, { default: 2 }] }", "in 1 more place"),
        ("params_schema: { properties: { a: { format: email } } }", "format is not checked"),
        ("params_schema: { properties: { a: { nullable: true } } }", "nullable is ignored"),
        ("params_schema: { requierd: [a] }", "Did you mean 'required'?"),
        ("params_schema: { total: { type: number } }", "belongs under 'properties'"),
        ("params_schema: { type: array }", "no run can start"),
        ("params_schema: { required: [a], additionalProperties: false }", "and rules out 'a'"),
    ],
)
def test_a_doubtful_key_or_schema(more, expected):
    (warning,) = warnings(more)
    assert expected in warning


@pytest.mark.parametrize(
    "schema",
    [
        {"properties": {"other": {}, "default": {}, "format": {"const": {"default": 1}}}},
        {"patternProperties": {"^i": {}}, "additionalProperties": False},
        {"oneOf": [{"additionalProperties": False}, {"required": ["id"]}]},
        {"properties": {"id": {"format": "uuid", "pattern": "-"}, "next": {"$ref": "#"}}},
        {"$schema": "http://json-schema.org/draft-07/schema#", "items": {"format": "email"}},
    ],
)
def test_a_sound_schema(schema):
    assert warnings(f"key: params.id\nparams_schema: {json.dumps(schema)}") == ()


def test_an_old_draft_ignores_what_is_beside_a_reference():
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "properties": {"id": {"$ref": "#/definitions/id", "type": "array"}},
        "definitions": {"id": {}},
    }
    (warning,) = warnings(f"key: params.id\nparams_schema: {json.dumps(schema)}")
    assert warning.startswith("params_schema/properties/id/type is ignored in this draft")


@pytest.mark.parametrize(
    ("keys", "more", "expected"),
    [
        ("filter: { path: body.ref, value: refs/tags/* }", "", "matches only that exact text"),
        ('filter: { path: body.a, value: "opened, closed" }', "", "List each value"),
        ("filter: { path: body.a, value: paid\N{NO-BREAK SPACE} }", "", "invisible character"),
        (
            "filter: { all: [{ header: X-A, value: a }, { path: headers.x-a, value: b }] }",
            "",
            "all/1: an earlier condition wants another headers.x-a",
        ),
        ("dedup: { id_from: body.id + body.type }", "", "is read as one path"),
        ("params_map: { a: body.a }", "params_schema: { required: [a, b] }", "requires 'b'"),
        ("params_map: { branch: body.ref }", SCHEMA, "rules out 'branch'"),
        ("params_map: { number: headers.x-number }", SCHEMA, "a header is text"),
        ("params_map: { order_id: body.id }", "key: params.order", "Did you mean 'order_id'?"),
    ],
)
def test_a_doubtful_trigger(keys, more, expected):
    (warning,) = of_a_trigger(keys, more)
    assert expected in warning


def test_a_parameter_that_no_delivery_gives_is_doubted_until_it_is_declared():
    trigger = "trigger: { type: webhook, auth: { mode: none } }\n"
    steps = "steps: { a: { when: { path: params.force, eq: true } } }"
    assert "params_map gives no 'force'" in warnings(trigger, steps)[0]
    assert warnings(trigger + "params_schema: { properties: { force: {} } }", steps) == ()


def test_only_the_first_warnings_are_kept():
    steps = "".join(f"  s{n}: {{ trigger_rule: all_done }}\n" for n in range(30))
    *shown, last = warnings("", f"steps:\n{steps}")
    assert (len(shown), last) == (25, "and 5 more")
    assert shown[0].startswith("steps/s0/trigger_rule has no effect without 'depends_on'")


def test_the_projects_own_workflows_draw_none():
    pages = [
        "README.md",
        "docs/reference/workflows.md",
        "docs/reference/triggers.md",
        "docs/recipes/senders.md",
    ]
    files = [*REPO.glob("examples/*/*.yaml"), REPO / "foliot/cli/starter/workflow.yaml"]
    sources = [ORDERS, NIGHTLY, *(file.read_text() for file in files)]
    for page in pages:
        sources += re.findall(r"(?s)```yaml\n(id: .*?)```", (REPO / page).read_text())
    assert [warning for source in sources for warning in load(source).warnings] == []

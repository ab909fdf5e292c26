import pytest

from foliot.workflows.kinds.child import Child
from foliot.workflows.kinds.signal import SendSignal
from foliot.workflows.model.keys import Key
from foliot.workflows.model.paths import Path
from foliot.workflows.model.workflow import Concurrency, Limit
from tests.workflows.samples import NIGHTLY, load, only_fault, with_steps

SIGNAL = "signal: {workflow: w, key: params.id, name: s}"
CHILD = "workflow: {id: c}"
EACH = "for_each: params.all"


def test_a_whole_file():
    workflow = load(NIGHTLY)
    fetch, bill, report, tell = workflow.steps.values()
    kinds = [step.dispatch or step.kind for step in workflow.steps.values()]
    assert kinds == ["push", "pull", "workflow", "signal"]
    assert workflow.concurrency == Concurrency(Key.parse("params.region"), 2, "latest")
    assert fetch.limit == bill.limit == Limit("crm", 4, 0.5)
    assert (bill.for_each, bill.max_parallel) == (Path.parse("steps.fetch.output.customers"), 50)
    assert report.max_parallel == 10
    assert report.block == Child(
        "report", {"bill": Path.parse("item"), "to": Path.parse("item.email")}
    )
    assert tell.block == SendSignal(
        "close-books", Path.parse("params.region"), "billed", Path.parse("steps.report.output")
    )
    assert tell.retry.max_attempts == 3


def test_defaults():
    workflow = load(with_steps(f"a: {{{SIGNAL}}}, b: {{{CHILD}}}") + "concurrency: {}")
    assert workflow.concurrency == Concurrency(None, 1, "all")
    assert workflow.steps["a"].block.payload is None
    assert workflow.steps["b"].block == Child("c", {})
    assert not workflow.has_push_steps


def test_limits_without_names_are_apart():
    source = with_steps(
        f"a: {{limit: {{concurrency: 1}}}}, b: {{limit: {{per_second: {1 / 86400}}}}}"
    )
    limits = [step.limit for step in load(source).steps.values()]
    assert limits == [Limit("w/a", 1, None), Limit("w/b", None, 1 / 86400)]


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("signal: {workflow: w, name: s}", "/signal: missing required property 'key'"),
        ("signal: {workflow: w, key: params.a, name: a.b}", "/signal/name must be 1 to 64 of"),
        ("signal: {workflow: w, key: item, name: s}", "/signal/key must start with 'params.'"),
        ("signal: {workflow: w, key: steps.a.output, name: s}", "/signal/key: reads step 'a'"),
        (SIGNAL.replace("}", ", payload: steps.z.output}"), "/signal/payload: no step named 'z'"),
        (f"{SIGNAL}, {CHILD}", ": must not have both 'signal' and 'workflow'"),
        (f"{SIGNAL}, dispatch: pull", "/dispatch applies only to tasks, not to a signal step"),
        (f"{SIGNAL}, {EACH}", "/for_each applies only to tasks and workflow steps, not to a sig"),
        (f"{CHILD}, retry: {{}}", "/retry applies only to tasks and signal steps, not to a work"),
        (f"{CHILD}, limit: {{concurrency: 1}}", "/limit applies only to tasks, not to a workflow"),
        ("workflow: c", "/workflow must be object"),
        ("workflow: {}", "/workflow: missing required property 'id'"),
        ("workflow: {id: c, params_map: {n: item.n}}", "/workflow/params_map/n: reads 'item', but"),
        ("workflow: {id: c, params_map: {n: body.n}}", "/workflow/params_map/n must start with"),
        ("workflow: {id: c, params_map: {n: steps.a.output}}", "/workflow/params_map/n: reads st"),
        (f"{EACH}, when: {{path: item, eq: 1}}", "/when/path must start with 'params.'"),
        ("for_each: item.all", "/for_each must start with 'params.'"),
        ("for_each: params", "/for_each must start with 'params.'"),
        ("for_each: [1, 2]", "/for_each must be string"),
        ("for_each: steps.a.output", "/for_each: reads step 'a', which is not a dependency"),
        ("depends_on: a, for_each: steps.a.status", "/for_each must lead to a list"),
        ("max_parallel: 2", "/max_parallel applies only with 'for_each'"),
        (f"{EACH}, max_parallel: 0", "/max_parallel must be >= 1"),
        (f"{EACH}, max_parallel: 10001", "/max_parallel must be <= 10000"),
        ("limit: {name: n}", "/limit: must have 'concurrency', 'per_second' or both"),
        ("limit: {name: w/a, concurrency: 1}", "/limit/name must be 1 to 64 of"),
        ("limit: {hold: false}", "/limit: must have 'concurrency', 'per_second' or both"),
        ("limit: {hold: true, key: item}", "/limit/key: reads 'item', but the step has no"),
        ("limit: {hold: true, key: [params.a, state.b]}", "/limit/key/1 must start with 'params.'"),
        ("limit: {hold: true, key: []}", "/limit/key must NOT have fewer than 1"),
        ("limit: {concurrency: 0}", "/limit/concurrency must be >= 1"),
        ("limit: {per_second: 0.00001}", "/limit/per_second must be from 1/86400 (one a day) to"),
        ("limit: {per_second: 10001}", "/limit/per_second must be from"),
        ("limit: {per_second: 10/s}", "/limit/per_second must be number"),
    ],
    ids=lambda value: value[:40],
)
def test_refusals(step, expected):
    assert only_fault(with_steps(f"a: , b: {{{step}}}")).startswith(f"steps/b{expected}")


@pytest.mark.parametrize(
    ("right", "wrong", "expected"),
    [
        ("overlap:", "overlaps:", "(line 3). Did you mean 'overlap'?"),
        ("queue: latest", "queue: lates", "(line 4). Did you mean 'latest'?"),
        ("key: params.region, limit", "key: state.a, limit", "start with 'params.' (line 4)"),
        ("queue: latest", "queue: replace", "concurrency/limit must be 1 with 'queue: replace'"),
        ("0.5, name", "0.5, key: item, name", "shares the limit 'crm', and only one has a key"),
        ("limit: 2", "limit: 0", "concurrency/limit must be >= 1 (line 4)"),
        ("steps.fetch.", "steps.fech.", "no step named 'fech' (line 11). Did you mean 'fetch'?"),
        ("to: item.email", "to: steps.bil.output", "(line 21). Did you mean 'bill'?"),
        ("0.5, name", "5, name", "step 'fetch' gives the limit 'crm' other numbers (line 13)"),
        ("per_second: 0.5, name", "name", "gives the limit 'crm' other numbers (line 13)"),
    ],
)
def test_a_slip_is_placed_on_its_line(right, wrong, expected):
    assert expected in only_fault(NIGHTLY.replace(right, wrong))

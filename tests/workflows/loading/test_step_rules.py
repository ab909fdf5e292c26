import pytest

from tests.workflows.samples import load, only_fault, refusal, with_steps

SLEEP = "sleep: {seconds: 1}"


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("depends_on: [b]", "/depends_on: a step cannot depend on itself"),
        ("depends_on: [a, a]", "/depends_on: lists 'a' twice"),
        ("depends_on: [zzz]", "/depends_on: no step named 'zzz'"),
        ("depends_on: [1]", "/depends_on/0 must be string (line 2). Put it in quotes."),
        ("trigger_rule: one_failed", "/trigger_rule 'one_failed' needs 'depends_on'"),
        ("continue_on_error: yes", "/continue_on_error must be boolean"),
        ("timeout_seconds: '5'", "/timeout_seconds must be number"),
        ("timeout_seconds: true", "/timeout_seconds must be number"),
        ("timeout_seconds: 0", "/timeout_seconds must be > 0"),
        ("heartbeat_seconds: 1e300", "/heartbeat_seconds must be <= 315619200"),
        ("retry: {max_attempts: 0}", "/retry/max_attempts must be >= 1"),
        ("retry: {max_attempts: 1.5}", "/retry/max_attempts must be integer"),
        ("retry: 3", "/retry must be object"),
        ("sleep: {}", "/sleep: must have exactly one of 'seconds' or 'until'"),
        (f"sleep: {{seconds: {10**400}}}", "/sleep/seconds must be <= 315619200"),
        ("sleep: {until: steps.a.output}", "/sleep/until: reads step 'a', which is not a depend"),
        (f"{SLEEP}, retry: {{}}", "/retry applies only to tasks and signal steps, not to a sleep"),
        (f"{SLEEP}, wait: {{signal: s}}", ": must not have both 'sleep' and 'wait'"),
        ("wait: {signal: s}, timeout_seconds: 5", "/timeout_seconds applies only to tasks"),
        ("wait: {}", "/wait: missing required property 'signal'"),
        ("wait: {signal: []}", "/wait/signal must NOT have fewer than 1 items"),
        ("wait: {signal: a.b}", "/wait/signal must be 1 to 64 of"),
        ("wait: {signal: s, on_timeout: continue}", "/wait: must have 'timeout_seconds'"),
        ("when: {path: params.a}", "/when: must have exactly one of 'eq', 'ne'"),
        ("when: [{path: params.a, gt: 1, lt: 5}]", "/when/0: must have exactly one of"),
        ("when: {path: params.a, in: x}", "/when/in must be array"),
        ("when: {path: params.a, gt: }", "/when/gt must be number or string"),
        ("when: {path: body.a, eq: 1}", "/when/path must start with 'params.'"),
        ("when: {path: params..a, eq: 1}", "/when/path is not a path"),
        ("depends_on: a, when: {path: steps.a.error, eq: 1}", "/when/path must start with"),
        ("when: [{path: steps.z.status, eq: 1}]", "/when/0/path: no step named 'z'"),
    ],
    ids=lambda value: value[:40],
)
def test_refusals(step, expected):
    assert only_fault(with_steps(f"a: , b: {{{step}}}")).startswith(f"steps/b{expected}")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("steps: {a: }", "missing required property 'id'"),
        ("id: w", "missing required property 'steps'"),
        ("id: w\nsteps: {}", "steps must NOT have fewer than 1 properties"),
        ("id: w\nsteps: [a]", "steps must be object"),
        (f"id: {'w' * 65}\nsteps: {{a: }}", "id must be 1 to 64 of"),
        (with_steps("a b: "), "steps: the name 'a b' must be 1 to 64 of"),
        (with_steps('"a\\n": '), r"steps: the name 'a\n' must be 1 to 64 of"),
        (with_steps("a: ") + "key: state.id", "key must start with 'params.'"),
    ],
)
def test_top_level_refusals(source, expected):
    assert only_fault(source).startswith(expected)


def test_one_dependency_may_stand_alone():
    assert load(with_steps("first: , b: {depends_on: first}")).steps["b"].depends_on == ("first",)


def test_a_cycle_is_named_in_the_order_of_its_dependencies():
    steps = "a: {depends_on: b}, b: {depends_on: c}, c: {depends_on: a}, d: {depends_on: a}"
    assert "dependency cycle a -> b -> c -> a (line 2)" in only_fault(with_steps(steps))


def test_all_faults_come_together_in_the_order_of_the_file():
    error = refusal(
        """\
id: w
descripton: x
steps:
  approve:
    retry:
      backoff: fixd
  ship:
    depends_on: [aprove]
  ship:
"""
    )
    assert str(error).splitlines() == [
        "Invalid workflow: unknown property 'descripton' (line 2). Did you mean 'description'?",
        "Invalid workflow: steps/approve/retry/backoff must be equal to one of the allowed values "
        "(line 6). Did you mean 'fixed'?",
        "Invalid workflow: steps/ship/depends_on: no step named 'aprove' (line 8). "
        "Did you mean 'approve'?",
        "Invalid workflow: steps: duplicate key 'ship' (line 9). It first appears on line 7.",
    ]
    assert (error.faults[2].path, error.faults[2].line) == ("steps/ship/depends_on", 8)

import pytest

from tests.workflows.samples import load, only_fault

START = "id: w\nsteps:\n  a:\n  nap: { sleep: { seconds: 1 } }\n  un_a: { undoes: a }\n  b:\n"


@pytest.mark.parametrize(
    ("more", "fault"),
    [
        ("  c: { undoes: b, depends_on: a }", "does not apply to an undo step"),
        ("  c: { undoes: b, for_each: params.x }", "once for each item"),
        ("  c: { undoes: b, sleep: { seconds: 1 } }", "only to tasks and workflow steps"),
        ("  c: { undoes: a }", "already undone by 'un_a'"),
        ("  c: { undoes: un_a }", "cannot itself be undone"),
        ("  c: { undoes: c }", "cannot itself be undone"),
        ("  c: { undoes: nap }", "only waits"),
        ("  c: { undoes: nop }", "Did you mean 'nap'?"),
        ("  c: { depends_on: un_a }", "nothing can depend on one"),
        ("  c: { undoes: b, when: { path: steps.a.output, eq: 1 } }", "reads only the step"),
        ("  c: { undoes: b, workflow: { id: x, params_map: { i: item } } }", "no 'for_each'"),
        ("  c: { depends_on: nap, wait: { signal: go, links: true } }", "no task would be sent"),
        ("  c: { wait: { signal: go }, signals: [go] }", "applies only to tasks"),
        ("output: params.x", "must start with 'steps.NAME.output' or 'state'"),
        ("output: steps.un_a.output", "never runs in a run that completes"),
        ("timeout_seconds: 0", "timeout_seconds"),
    ],
)
def test_a_fault(more, fault):
    assert fault in only_fault(START + more)


def test_an_undo_waits_for_those_of_all_later_steps():
    more = "  mid: { depends_on: a }\n  c: { depends_on: mid }\n  un_c: { undoes: c }"
    workflow = load(START + more)
    assert (workflow.steps["un_a"].after, workflow.warnings) == (("un_c",), ())

"""Following a refusal's advice must not lead to another refusal."""

import pytest

from tests.workflows.samples import only_fault, with_steps, with_trigger

ONE_STEP = with_steps("a: ")


@pytest.mark.parametrize("value", ["1", '"1"', "true", "eu", "[body.a]", '"{{ body.a }} "'])
def test_a_params_map_takes_paths_only(value):
    fault = only_fault(with_trigger(f"params_map: {{ round: {value} }}"))
    assert fault.startswith("trigger/params_map/round ")
    assert "It takes paths only, such as body.id" in fault


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (with_steps("a: { workflow: { id: c, params_map: { round: 1 } } }"), "paths only"),
        (with_steps("a: { for_each: [1, 2] }"), "paths only, such as params.items"),
        (with_steps("a: { sleep: { until: 2027-01-01 } }"), "paths only"),
        (with_steps("pay: { undo: refund }, refund: "), "on the step that takes the work back"),
        (ONE_STEP + "deadline: 60", "Use 'timeout_seconds'"),
        (ONE_STEP + "key: 7", "paths only"),
        (ONE_STEP + "schedule: { cron: 5 }", "Write five fields"),
        (ONE_STEP + "schedule: { cron: '@daily', timezone: +2 }", "Write an IANA name"),
        (with_steps("a: { dispatch: 1 }"), "They are 'push', 'pull'."),
        (with_trigger("path: 404"), "must be an address such as"),
        (with_trigger(auth="{ mode: github, secret_from: 1234 }"), "the name of a variable"),
        (with_steps("a: { description: 5 }"), "Put it in quotes."),
        (with_steps("a: { workflow: { id: c }, max_parallel: 2 }"), "Remove it."),
        (with_steps("a: { when: { path: steps.a.status, eq: failed } }"), "It cannot be one"),
        (with_steps("a: { for_each: steps.b.output }, b: { depends_on: a }"), "It cannot be one"),
    ],
)
def test_advice_that_can_be_followed(source, expected):
    assert expected in only_fault(source)


@pytest.mark.parametrize(
    "steps", ["ship: { depends_on: shipp }", "a: { timeout_seconds: 1, timeout_second: 2 }"]
)
def test_no_name_is_suggested_that_would_be_refused(steps):
    fault = only_fault(with_steps(steps))
    assert "mean 'ship'" not in fault
    assert "mean 'timeout_seconds'" not in fault

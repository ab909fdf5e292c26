"""Outputs that a run's view has no room for."""

import json

import pytest

from foliot.engine import views
from foliot_sdk import Steps, Unavailable, Unreachable

LARGE = {"text": "x" * 200}
GRAPH = {"small": {}, "large": {}, "nothing": {}, "hold": {"wait": {"signal": "go"}}}


@pytest.fixture
def run(foliot, tmp_path, monkeypatch):
    monkeypatch.setattr(views, "MAX_VALUE_BYTES", 100)
    steps = Steps()
    for name, output in {"small": 1, "large": LARGE, "nothing": None}.items():
        steps.step(name)(lambda task, output=output: output)
    (file := tmp_path / "flow.json").write_text(json.dumps({"id": "flow", "steps": GRAPH}))
    foliot.load(file, steps=steps)
    return foliot.run(foliot.client.start_run("flow", idempotency_key="once")["id"])


def outputs(view):
    return {name: (step["output"], step["outputOmitted"]) for name, step in view["steps"].items()}


def test_a_list_keeps_the_marker(foliot, run):
    [listed] = foliot.client.list_runs()
    assert outputs(listed)["large"] == (None, True)
    assert foliot.client.get_step_output(run.id, "large") == LARGE
    assert foliot.client.get_step_output(run.id, "nothing") is None


def test_a_call_for_one_run_fetches_what_was_left_out(foliot, run):
    client, none = foliot.client, (None, False)
    whole = {"small": (1, False), "large": (LARGE, False), "nothing": none, "hold": none}
    assert outputs(client.get_run(run.id)) == whole
    assert outputs(client.start_run("flow", idempotency_key="once")) == whole
    assert outputs(client.cancel_run(run.id, dry_run=True)["run"]) == whole
    assert outputs(client.cancel_run(run.id)["run"]) == whole
    assert outputs(client.get_run(run.id, wait_seconds=1)) == whole
    assert run.steps["large"].output == LARGE


def test_an_output_that_only_a_dry_run_has_keeps_the_marker(foliot, run):
    preview = outputs(foliot.client.skip_step(run.id, "hold", LARGE, dry_run=True)["run"])
    assert (preview["hold"], preview["large"]) == ((None, True), (LARGE, False))


def test_a_run_that_is_rewound_while_it_is_read_is_read_again(foliot, run, monkeypatch):
    client, fetch = foliot.client, foliot.client.get_step_output
    client.pause_step("flow", "large")

    def rewind_first(run_id, step):
        client.rewind_run(run_id, step)
        return fetch(run_id, step)

    monkeypatch.setattr(client, "get_step_output", rewind_first)
    step = client.get_run(run.id)["steps"]["large"]
    assert (step["status"], step["output"], step["outputOmitted"]) == ("waiting", None, False)


def test_a_repair_that_was_made_is_not_reported_as_refused(foliot, run, monkeypatch):
    def refuse(run_id, step):
        raise Unavailable(503, "unavailable", "Later.")

    monkeypatch.setattr(foliot.client, "get_step_output", refuse)
    with pytest.raises(Unavailable):
        foliot.client.cancel_run(run.id, dry_run=True)
    with pytest.raises(Unreachable, match="The repair was made"):
        foliot.client.cancel_run(run.id)
    assert [listed["status"] for listed in foliot.client.list_runs()] == ["cancelled"]

import subprocess
import sys

from foliot.common import jsontext
from foliot.workflows.kinds.wait import Wait
from foliot.workflows.loading.build import build_workflow
from foliot.workflows.model.workflow import Retry, Step
from tests.workflows.samples import ORDERS, load, with_steps, with_trigger


def test_a_whole_file():
    workflow = load(ORDERS)
    steps = workflow.steps
    assert {name: step.dispatch or step.kind for name, step in steps.items()} == {
        "reserve": "push",
        "approve": "wait",
        "cool-off": "sleep",
        "ship": "pull",
        "audit": "push",
    }
    assert workflow.first_steps == ("reserve", "audit")
    assert workflow.key.resolve({"params": {"order_id": "cs_1"}}) == "cs_1"
    assert steps["audit"] == Step(name="audit")
    assert steps["reserve"].dependents == ("approve", "cool-off")
    assert steps["reserve"].retry == Retry(5, "exponential", 1000, 300_000)
    assert steps["approve"].block == Wait(("approved", "rejected"), ("rejected",), 86400, "fail")
    assert steps["approve"].when[0].holds_for(100001)
    assert (steps["ship"].trigger_rule, steps["ship"].heartbeat_seconds) == ("none_failed", 10)

    trigger = workflow.trigger
    assert trigger.auth_options == {"secret_from": "STRIPE_WEBHOOK_SECRET"}
    assert trigger.filter[0].values == ("checkout.session.completed", "102", "true")
    assert trigger.filter[1].holds({"headers": {"x-source": "shop"}})
    assert (trigger.dedup.ttl_minutes, trigger.dedup.on_missing_id) == (5, "skip")


def test_trigger_defaults():
    trigger = load(with_trigger("dedup: false")).trigger
    assert (trigger.path, trigger.filter, trigger.dedup, trigger.params_map) == ("/w", (), None, {})


def test_a_workflow_without_push_steps():
    assert not load(with_steps("a: {dispatch: pull}, b: {sleep: {seconds: 0}}")).has_push_steps


def test_a_long_first_delay_lifts_the_default_ceiling():
    retry = load(with_steps("a: {retry: {base_delay_ms: 600000}}")).steps["a"].retry
    assert retry.max_delay_ms == 600_000


def test_a_stored_document_gives_the_same_workflow():
    workflow = load(ORDERS + "x-owner: payments\n")
    assert "x-owner" not in workflow.document
    stored = build_workflow(jsontext.load(jsontext.dump(workflow.document)))
    assert (stored.steps, stored.trigger) == (workflow.steps, workflow.trigger)


def test_a_stored_document_opens_without_its_plugin():
    document = {"id": "w", "steps": {"a": None}, "trigger": {"auth": {"mode": "gone"}}}
    assert build_workflow(document).trigger.auth_mode == "gone"


def test_building_needs_no_yaml_parser():
    code = "import sys, foliot.workflows.loading.build; sys.exit('ruamel.yaml' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

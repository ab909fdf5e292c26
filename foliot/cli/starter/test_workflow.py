"""Run these with `pytest`. The fixture `foliot` is the real engine, on a clock that you move."""

from handler import steps

from foliot.testing.harness import Harness
from foliot.testing.runs import Run


def sign_up(foliot: Harness, email: str = "customer@example.com", plan: str = "team") -> Run:
    foliot.load("workflow.yaml", steps=steps)
    payload = {"type": "customer.created", "data": {"email": email, "plan": plan}}
    return foliot.deliver("welcome", payload).run


def test_a_customer_is_welcomed(foliot: Harness) -> None:
    run = sign_up(foliot)
    assert run.status == "completed"
    assert run.steps["send_welcome"].output == {"subject": "Welcome, customer"}
    assert run.steps["send_reminder"].status == "skipped"


def test_a_trial_gets_a_reminder_after_three_days(foliot: Harness) -> None:
    run = sign_up(foliot, plan="trial")
    foliot.advance(days=2)
    assert run.steps["send_reminder"].status == "pending"
    foliot.advance(days=1)
    assert run.steps["send_reminder"].status == "completed"


def test_a_bad_address_fails_without_retries(foliot: Harness) -> None:
    run = sign_up(foliot, email="nobody")
    assert run.status == "failed"
    assert run.steps["create_account"].attempts == 1

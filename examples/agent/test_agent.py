import re

import handler
import pytest
from model import Message, ToolUse


@pytest.fixture
def inbox(foliot):
    emails = []
    foliot.load("workflow.yaml", steps=handler.steps)
    foliot.replay_each_call()
    foliot.replace("converse", lambda to, text: emails.append(text), call="email")
    return emails


def ask(foliot, question="Where is order A-1?"):
    run = foliot.start("agent", {"question": question, "approver": "support@example.com"})
    return run.steps["converse"]


def link(email, word):
    return re.search(rf"{word}: (\S+)", email)[1]


def work_done(step):
    return [call["name"] for call in step.calls if call["kind"] == "run"]


def test_a_refund_waits_for_its_approval(foliot, inbox):
    step = ask(foliot)
    foliot.advance(days=1)
    assert "refund" not in work_done(step)

    [email] = inbox
    foliot.follow(link(email, "Approve"))
    assert step.output == "I have refunded order A-1."
    assert work_done(step) == ["model", "find_order", "model", "email", "refund", "model"]
    assert foliot.follow(link(email, "Reject")) == 410


def test_a_rejection_or_silence_is_told_to_the_model(foliot, inbox):
    rejected, ignored = ask(foliot), ask(foliot)
    foliot.follow(link(inbox[0], "Reject"))
    foliot.advance(days=2)
    for step in (rejected, ignored):
        assert step.output == "I am sorry: a person did not approve this."
        assert "refund" not in work_done(step)


def test_so_is_a_tool_that_fails(foliot, inbox):
    assert ask(foliot, "Where is Z-9?").output == "I am sorry: there is no order Z-9."


def test_a_model_that_never_answers_is_stopped(foliot, inbox):
    again = Message("assistant", tool=ToolUse("find_order", {"order": "A-1"}))
    foliot.replace("converse", call="model", output=again)
    assert "no answer after 20 turns" in ask(foliot).error["message"]

"""The functions in the manual, as they are written there."""

import asyncio
import re
from datetime import timedelta

import pytest

import foliot_sdk
from tests.support.process import REPO

PAGES = ["start/durable-functions", "recipes/polling-and-paging", "recipes/agents-and-approvals"]


@pytest.fixture
def manual():
    """The names that the pages define. A test adds those that they leave to the reader."""
    names = vars(foliot_sdk) | {"asyncio": asyncio, "timedelta": timedelta}
    for page in PAGES:
        for code in re.findall(
            r"```python\n(.*?)```", (REPO / f"docs/{page}.md").read_text(), re.S
        ):
            exec(code, names)
    return names


def in_turn(*results):
    left = iter(results)
    return lambda *_: next(left)


def test_dunning_and_quotes(foliot, start_once, manual):
    manual |= {"send_reminder": len, "charge": in_turn("ch_1"), "ask_for_quote": len}
    _, step = start_once(manual["collect"], {"email": "a", "invoice": "b"}, signals=["paid"])
    foliot.advance(days=3)
    assert step.output == "ch_1"
    assert start_once(manual["compare"], {"carriers": ["abc", "de"]})[1].output == 2


def test_polling(foliot, start_once, manual):
    manual |= {"start_export": str, "finished_export": in_turn(*[None] * 6, "url", None, "early")}
    run, step = start_once(manual["export"], {"report": 1})
    foliot.advance(seconds=300)
    assert (run.status, run.json["stuck"]) == ("running", False)
    foliot.advance(seconds=15)
    assert step.output == "url"

    run, step = start_once(manual["transcode"], {"report": 1}, signals=["ready"])
    run.signal("ready")
    assert step.output == "early"


def test_paging(foliot, start_once, manual, tmp_path):
    manual["copy_page"] = in_turn("b", "c", None, "b", None)
    assert len(start_once(manual["sync"])[1].calls) == 3
    (tmp_path / "stretch.yaml").write_text("id: sync-stretch\nsteps: {stretch: }")
    foliot.load(tmp_path / "stretch.yaml", steps=manual["steps"])
    assert start_once(manual["sync_everything"])[0].status == "completed"


def test_an_agent(start_once, manual):
    manual["ask_model"] = in_turn({"tools": ["x", "y"]}, {"tools": [], "content": "42"})
    manual["use_tool"] = str
    _, step = start_once(manual["converse"], {"question": "?"})
    assert (step.output, len(step.calls)) == ("42", 4)


@pytest.mark.parametrize(("name", "emails"), [("approve", 1), ("approve_with_reminders", 2)])
def test_an_approval(foliot, start, manual, name, emails):
    inbox = []
    manual["send_email"] = lambda to, links: inbox.append(links)
    _, step = start(manual[name], {"approver": "a"}, signals=["approved", "rejected"])
    foliot.advance(hours=36)
    foliot.follow(inbox[0]["approved"])
    assert (step.output, inbox) == (True, inbox[:1] * emails)

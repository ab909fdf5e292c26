"""A mistake fails the step at once, with the remedy, even if the function catches everything."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime

import pytest

from foliot_sdk import Defer, FoliotError, current_call
from tests.sdk.calls.functions import STYLES, result
from tests.sdk.hosting import new_task


def mistyped() -> int:
    return "five"


def defer():
    raise Defer


def in_a_thread(task):
    with ThreadPoolExecutor(1) as thread:
        thread.submit(task.sleep, "x", 1).result()


MISTAKES = {
    "inside another call": lambda task: task.run("x", lambda: task.sleep("y", 1)),
    "patch the state in the step": lambda task: task.run("x", task.patch_state, {"a": 1}),
    "`signals: [paid, payed]`": lambda task: task.wait("x", "payed"),
    "does not declare": lambda task: task.links("x", ["paid", "other"]),
    "output of call 'x' #1 is not JSON": lambda task: task.run("x", lambda: object()),
    "over the limit of 1 MiB": lambda task: task.run("x", lambda: "é" * 600_000),
    "does not fit its return type": lambda task: task.run("x", mistyped),
    "Name another type": lambda task: task.run("x", list, returns=list[int] | set[int]),
    "without calling it": lambda task: task.run("x", list()),  # noqa: C408
    "first argument is its name": lambda task: task.run(list, list),
    "any of max_attempts": lambda task: task.run("x", list, retry={"attempts": 2}),
    "has no zone": lambda task: task.sleep("x", datetime(2031, 1, 1)),
    "'5m' is not a number of seconds": lambda task: task.sleep("x", "5m"),
    "a JSON object": lambda task: task.child("x", "echo", [1]),
    "use task.wait": lambda task: task.run("x", defer),
    "from another thread": in_a_thread,
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_fails_the_step_for_good(start_once, style, words):
    async def step(task):
        with suppress(BaseException):
            await result(MISTAKES[words](task))

    _, step = start_once(STYLES[style](step), signals=["paid"])
    assert (step.status, len(step.tasks)) == ("failed", 1)
    assert words in step.error["message"]


async def forgets(task):
    task.sleep("x", 1)


async def shares_a_name(task):
    async def branch():
        await task.run("x", list)

    await asyncio.gather(branch(), branch())


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (forgets, "call 'x' #1 was never awaited"),
        (shares_a_name, "'x' is used for calls in two asyncio tasks"),
        (lambda task: task.run("x", asyncio.sleep, 0), "Make the step async"),
    ],
)
def test_a_mistake_with_asyncio(start_once, function, words):
    _, step = start_once(function)
    assert step.status == "failed" and words in step.error["message"]


def test_code_may_change_between_sends_but_not_a_calls_kind(foliot, start_once):
    _, step = start_once(lambda task: (task.run("x", int, 1), task.sleep("y", 1)))
    foliot.replace(
        "a", lambda task: (task.run("new", int, 2), task.run("x", int, 3), task.run("y", int))
    )
    foliot.advance(seconds=1)
    assert [call["output"] for call in step.calls] == [1, None, 2]
    assert "call 'y' #1 was recorded as a sleep, and is now a run" in step.error["message"]


def test_calls_outside_a_step_say_what_to_use():
    with pytest.raises(FoliotError, match="work_on"):
        new_task().sleep("x", 1)
    with pytest.raises(FoliotError, match=r"task\.id"):
        current_call()

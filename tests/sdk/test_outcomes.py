"""What an exception in a step becomes, on a thread and on a server's own loop."""

import asyncio
import json
from types import SimpleNamespace

import pytest

from foliot.sdk import Fail
from foliot.sdk.outcomes import Failed, call, call_async

TASK = SimpleNamespace(step="a", run_id="r")


@pytest.fixture(params=["thread", "loop"])
def outcome_of(request):
    if request.param == "thread":
        return lambda function: call(function, TASK)
    return lambda function: asyncio.run(call_async(function, TASK, asyncio.to_thread))


async def await_what_was_cancelled(task):
    helper = asyncio.create_task(asyncio.Event().wait())
    helper.cancel()
    await helper


def test_the_line_is_the_users_and_not_a_librarys(outcome_of):
    message = outcome_of(lambda task: json.loads("no")).message
    assert message.startswith("JSONDecodeError") and "(test_outcomes.py:" in message


@pytest.mark.parametrize(
    "step", [await_what_was_cancelled, lambda task: asyncio.run(await_what_was_cancelled(task))]
)
def test_a_cancellation_inside_a_step_is_a_failed_attempt(outcome_of, step):
    assert outcome_of(step).message.startswith("CancelledError (test_outcomes.py:")


def test_a_cancellation_of_the_request_is_passed_on():
    async def step(task):
        asyncio.current_task().cancel()
        await asyncio.Event().wait()

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(call_async(step, TASK, asyncio.to_thread))


def test_a_task_group_hides_nothing(outcome_of):
    async def refuse():
        raise Fail("no such address")

    async def step(task):
        async with asyncio.TaskGroup() as group:
            group.create_task(refuse())

    assert outcome_of(step) == Failed("no such address", retryable=False)

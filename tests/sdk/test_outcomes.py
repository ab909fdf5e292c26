"""What an exception in a step becomes, on a thread and on a server's own loop."""

import asyncio
import json
import sys

import pytest

from foliot_sdk import Fail
from foliot_sdk.running.attempt import Attempt
from foliot_sdk.running.outcomes import Completed, Failed
from foliot_sdk.running.threads import Threads
from tests.sdk.hosting import WAYS_TO_RUN, new_task


@pytest.fixture(params=WAYS_TO_RUN)
def outcome_of(request):
    return lambda function: WAYS_TO_RUN[request.param](Attempt(function, new_task(), 20))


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


def test_a_cancellation_of_the_request_is_passed_on_and_reaches_the_step():
    async def serve():
        request, ended = asyncio.current_task(), asyncio.Event()

        async def step(task):
            request.cancel()
            try:
                await asyncio.Event().wait()
            finally:
                ended.set()

        with pytest.raises(asyncio.CancelledError):
            await Attempt(step, new_task(), 20).run_async(Threads(1))
        await asyncio.wait_for(ended.wait(), 20)

    asyncio.run(serve())


class Unprintable(BaseException):
    def __str__(self):
        raise ValueError


@pytest.mark.parametrize(
    "kind", [SystemExit, KeyboardInterrupt, GeneratorExit, StopIteration, Unprintable]
)
def test_any_exception_is_a_failed_attempt(outcome_of, kind):
    def plain(task):
        raise kind

    async def awaited(task):
        await asyncio.sleep(0)
        raise kind

    for step in (plain, awaited):
        outcome = outcome_of(step)
        assert outcome.retryable and kind.__name__ in outcome.message


def test_a_step_cannot_stop_the_shared_loop():
    async def leave():
        sys.exit(3)

    async def exits(task):
        await asyncio.gather(leave())

    async def stops(task):
        asyncio.get_running_loop().stop()
        await asyncio.sleep(0)

    assert Attempt(exits, new_task(), 20).run().message.startswith("SystemExit: 3")
    assert Attempt(stops, new_task(), 20).run() == Completed(b'{"output":null}')


def test_a_task_group_hides_nothing(outcome_of):
    async def refuse():
        raise Fail("no such address")

    async def step(task):
        async with asyncio.TaskGroup() as group:
            group.create_task(refuse())

    assert outcome_of(step) == Failed("no such address", retryable=False)

"""The branches of an async step."""

import asyncio
import contextvars
import threading

from foliot_sdk import Fail
from foliot_sdk.calls import scheduler
from tests.sdk.calls.functions import statuses


async def first_of(*calls):
    racers = [asyncio.create_task(call) for call in calls]
    done, rest = await asyncio.wait(racers, return_when=asyncio.FIRST_COMPLETED)
    for loser in rest:
        loser.cancel()
    return [racers.index(winner) for winner in done]


def test_runs_of_one_name_are_under_way_together_and_keep_their_own_results(start):
    together = threading.Barrier(8, timeout=20)

    def square(n):
        together.wait()
        return n * n

    async def step(task):
        return await asyncio.gather(*(task.run("square", square, n) for n in range(8)))

    assert start(step)[1].output == [n * n for n in range(8)]


def test_a_race_has_the_same_winner_on_every_replay(foliot, start):
    winners = []

    async def step(task):
        winners.append(await first_of(task.sleep("long", 100), task.wait("answer", "go")))
        await task.sleep("after", 200)

    run, step = start(step, signals=["go"])
    run.signal("go")
    assert statuses(step)[0] == ("long", 1, "abandoned")
    foliot.advance(seconds=200)
    assert (run.status, winners) == ("completed", [[1], [1]])


def test_results_that_ended_together_are_given_one_at_a_time(foliot, start):
    async def step(task):
        return await first_of(task.sleep("late", 20), task.sleep("early", 10))

    run, step = start(step)
    foliot.client.pause_step(run.json["workflow"], "a")
    foliot.advance(seconds=30)
    foliot.client.resume_step(run.json["workflow"], "a")
    assert step.output == [1]


def test_a_branch_that_is_busy_outside_a_call_is_not_cut_off(start):
    sent = []

    async def ask(task):
        await asyncio.sleep(0.03)
        await task.run("ask", sent.append, "mail")

    async def step(task):
        async with asyncio.TaskGroup() as group:
            group.create_task(task.wait("answer", "go"))
            group.create_task(ask(task))

    run, _ = start(step, signals=["go"])
    assert sent == ["mail"]
    run.signal("go")
    assert (run.status, sent) == ("completed", ["mail"])


def test_a_branch_that_waits_for_another_holds_nothing_up(foliot, start, monkeypatch):
    monkeypatch.setattr(scheduler, "PATIENCE_SECONDS", 3600)

    async def step(task):
        one_at_a_time = asyncio.Semaphore(1)

        async def branch(n):
            async with one_at_a_time:
                await task.sleep(f"pause-{n}", 10)

        await asyncio.gather(*map(branch, range(3)))

    run, _ = start(step)
    foliot.advance(seconds=29)
    assert run.status == "running"
    foliot.advance(seconds=1)
    assert run.status == "completed"


def test_a_background_task_that_never_ends_delays_the_answer_only_so_long(start_once, monkeypatch):
    monkeypatch.setattr(scheduler, "PATIENCE_SECONDS", 0.05)

    async def step(task):
        keep_alive = asyncio.create_task(asyncio.sleep(3600))
        try:
            await task.sleep("pause", 10)
        finally:
            keep_alive.cancel()

    assert start_once(step)[1].waiting["call"]["name"] == "pause"


def test_a_run_that_is_under_way_when_the_step_fails_is_still_recorded(start_once):
    done = []

    async def slow(may_end):
        await may_end.wait()
        done.append("slow")

    def refuse():
        raise Fail("no")

    async def step(task):
        may_end = asyncio.Event()
        try:
            await asyncio.gather(task.run("slow", slow, may_end), task.run("bad", refuse))
        finally:
            may_end.set()

    run, step = start_once(step)
    assert statuses(step) == [("bad", 1, "failed"), ("slow", 1, "completed")]
    run.skip("a", call=step.error["call"])
    assert (run.status, done) == ("completed", ["slow"])


def test_a_signal_can_cut_a_long_run_short(foliot, start_once, monkeypatch):
    monkeypatch.setattr(scheduler, "_POLL_SECONDS", 0.01)

    async def endless(task):
        await asyncio.sleep(0.03)
        await asyncio.to_thread(foliot.client.signal_run, task.run_id, "stop")
        await asyncio.Event().wait()

    async def step(task):
        return await first_of(task.run("work", endless, task), task.wait("stop", "stop"))

    assert start_once(step, signals=["stop"])[1].output == [1]


def test_results_too_large_for_one_answer_all_arrive(start):
    async def step(task):
        pages = await asyncio.gather(*(task.run("page", lambda: "x" * 900_000) for _ in range(3)))
        return sum(map(len, pages))

    assert start(step)[1].output == 2_700_000


def test_a_wait_that_was_cancelled_leaves_a_later_signal_to_the_next(foliot, start):
    async def step(task):
        await first_of(task.wait("first", "go"), task.sleep("pause", 10))
        await task.run("send", foliot.client.signal_run, task.run_id, "go", 7)
        return (await task.wait("second", "go"))["payload"]

    _, step = start(step, signals=["go"])
    foliot.advance(seconds=10)
    assert step.output == 7


def test_a_task_in_the_background_is_not_cut_off_while_the_step_itself_waits(start):
    sent = []

    async def ask(task):
        await asyncio.sleep(0.03)
        await task.run("ask", sent.append, "mail")

    async def step(task):
        asking = asyncio.create_task(ask(task))
        await task.wait("answer", "go")
        await asking

    start(step, signals=["go"])
    assert sent == ["mail"]


def test_a_call_that_the_step_cancels_just_before_its_next_is_abandoned(foliot, start):
    async def step(task):
        waiting = asyncio.create_task(task.wait("answer", "go"))
        await task.sleep("first", 10)
        waiting.cancel()
        await task.sleep("second", 10)

    _, step = start(step, signals=["go"])
    foliot.advance(seconds=10)
    assert ("answer", 1, "abandoned") in statuses(step)


def test_a_step_with_no_branches_is_handed_back_without_a_look_at_other_tasks(start, monkeypatch):
    """A look costs as much as the server's loop has tasks."""
    monkeypatch.setattr(asyncio, "all_tasks", None)

    async def step(task):
        await task.run("first", asyncio.sleep, 0)
        await task.sleep("pause", 10)

    assert start(step)[1].waiting["call"]["name"] == "pause"


def test_a_run_left_under_way_does_not_make_the_last_answer_too_large(start_once):
    large = "x" * 900_000

    async def step(task):
        has_begun, may_end = asyncio.Event(), asyncio.Event()

        async def work():
            has_begun.set()
            await may_end.wait()
            return large

        task.left_behind = asyncio.create_task(task.run("late", work))
        await has_begun.wait()
        may_end.set()
        task.patch_state({"large": large})
        return large

    assert start_once(step)[1].status == "completed"


def test_a_branch_is_not_cut_off_by_another_that_shares_its_context(start):
    sent = []

    async def ask(task):
        await asyncio.sleep(0.03)
        await task.run("ask", sent.append, "mail")

    async def step(task):
        shared = contextvars.copy_context()
        await asyncio.gather(
            asyncio.create_task(task.wait("answer", "go"), context=shared),
            asyncio.create_task(ask(task), context=shared),
        )

    start(step, signals=["go"])
    assert sent == ["mail"]


def test_a_call_in_a_task_with_an_empty_context_is_started(start):
    sent = []

    async def step(task):
        await task.run("first", int)
        call = task.run("ask", sent.append, "mail")
        asking = asyncio.create_task(call, context=contextvars.Context())
        await task.wait("answer", "go")
        await asking

    start(step, signals=["go"])
    assert sent == ["mail"]

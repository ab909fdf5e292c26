"""Each kind of call, in plain and async steps, against the engine."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from foliot_sdk import CallFailed, Fail, Retry, Task, current_call
from tests.sdk.calls.functions import STYLES, result, statuses

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)


@pytest.fixture(params=STYLES)
def style(request):
    return STYLES[request.param]


@dataclass
class Receipt:
    cents: int
    at: datetime


def charge(cents) -> "Receipt":
    return Receipt(cents, NOON)


def refuse():
    raise Fail("the card was declined")


@pytest.mark.parametrize("dispatch", ["push", "pull"])
def test_a_loop_does_each_piece_of_work_once(foliot, start, style, dispatch):
    done = []

    def remind(to):
        done.append((to, current_call().id))

    async def collect(task):
        for _ in range(5):
            await result(task.run("remind", remind, "ann"))
            if paid := await result(task.wait("grace", "paid", timeout=timedelta(days=3))):
                task.patch_state({"paid": True})
                return paid
        raise Fail("still unpaid")

    run, step = start(style(collect), signals=["paid"], dispatch=dispatch)
    foliot.advance(days=7)
    assert step.waiting["call"] == {"name": "grace", "n": 3}
    run.signal("paid", 5)
    assert (step.output, run.state) == ({"signal": "paid", "payload": 5}, {"paid": True})
    assert done == [("ann", f"{step.tasks[0].id}:remind:{n}") for n in (1, 2, 3)]
    assert [call["id"] for call in step.calls[::2]] == [call_id for _, call_id in done]


def test_a_result_has_its_type_the_first_time_and_on_each_replay(foliot, start, style):
    seen = []

    async def step(task):
        typed = await result(task.run("a", charge, 5))
        through_partial = await result(task.run("b", partial(charge, cents=5)))
        named = await result(task.run("c", lambda: NOON, returns=datetime))
        untyped = await result(task.run("d", lambda: (1, {2: NOON})))
        seen.append((typed, through_partial, named, list(untyped)))
        untyped.append("a change that no replay may see")
        await result(task.sleep("pause", 1))

    run, _ = start(style(step))
    foliot.advance(seconds=1)
    assert run.status == "completed"
    assert seen == [(charge(5), charge(5), NOON, [1, {"2": NOON.isoformat()}])] * 2


def test_a_sleep_takes_seconds_a_span_or_a_time(foliot, start, style):
    async def step(task):
        for duration in (-5, 60, timedelta(hours=1), NOON):
            await result(task.sleep("pause", duration))

    run, step = start(style(step))
    foliot.advance(to=NOON - timedelta(seconds=1))
    ends = [call["endedAt"] and call["endedAt"][11:19] for call in step.calls]
    assert ends == ["00:00:00", "00:01:00", "01:01:00", None]
    foliot.advance(seconds=1)
    assert run.status == "completed"


def test_a_run_has_attempts_of_its_own(foliot, start, style):
    tries = []

    def fetch():
        tries.append((current_call().attempt, foliot.now.minute))
        raise Retry("too many requests", after=120)

    async def step(task):
        try:
            await result(task.run("fetch", fetch, retry={"max_attempts": 3}))
        except CallFailed as error:
            return [error.name, error.n, error.error_class, error.message]

    _, step = start(style(step), retry={"max_attempts": 1, "max_delay_ms": 600_000})
    foliot.advance(minutes=10)
    assert step.output == ["fetch", 1, "handler_error", "too many requests"]
    assert tries == [(1, 0), (2, 2), (3, 4)]


def test_a_child_gives_its_result_or_raises(start, style):
    async def step(task):
        child = await result(task.child("good", "echo", charge(5)))
        try:
            await result(task.child("bad", "echo", {"fails": True}))
        except CallFailed as error:
            return child["state"]["cents"], error.name

    assert start(style(step))[1].output == [5, "bad"]


def test_a_link_answers_its_own_wait_once(foliot, start, style):
    mail = []

    async def step(task):
        answers = []
        for _ in range(2):
            links = await result(task.links("approval", ["yes", "no"]))
            await result(task.run("ask", mail.append, links))
            answers.append(await result(task.wait("approval", ["yes", "no"])))
        return answers

    _, step = start(style(step), signals=["yes", "no"])
    assert foliot.follow(mail[0]["no"], {"why": "too dear"}) == 202
    assert foliot.follow(mail[0]["yes"]) == 410
    assert foliot.follow(mail[1]["yes"]) == 202
    assert [answer["signal"] for answer in step.output] == ["no", "yes"]
    assert step.output[0]["payload"] == {"why": "too dear"}


def test_a_step_gets_the_links_of_a_wait_that_follows_it(foliot, tmp_path):
    (tmp_path / "flow.yaml").write_text(
        "id: flow\nsteps:\n  ask:\n  approve: {depends_on: ask, wait: {signal: ok, links: true}}"
    )
    foliot.load(tmp_path / "flow.yaml")
    run = foliot.start("flow")
    run.steps["ask"].complete()
    foliot.follow(run.steps["ask"].tasks[0].links["approve"]["ok"])
    assert run.status == "completed"


def test_handlers_and_clean_up_cannot_corrupt_the_record(foliot, start, style):
    ends = []

    async def step(task):
        try:
            await result(task.sleep("pause", 60))
        except Exception:
            await result(task.run("wrongly caught", list))
        finally:
            ends.append(task.handed_back)
            with suppress(BaseException):
                await result(task.run("clean up", list))
            task.patch_state({"cleaned": True})
            return "done"  # noqa: B012

    run, step = start(style(step))
    assert (statuses(step), run.state) == ([("pause", 1, "waiting")], {})
    foliot.advance(seconds=60)
    assert (step.output, run.state) == ("done", {"cleaned": True})
    assert statuses(step) == [("pause", 1, "completed"), ("clean up", 1, "completed")]
    assert ends[:2] == [True, False]


def test_an_uncaught_failure_names_its_call_which_can_be_skipped_or_rewound(start, style):
    done = []

    async def step(task):
        await result(task.run("reserve", done.append, "reserved"))
        return await result(task.run("charge", refuse, returns=Receipt))

    run, step = start(style(step))
    assert step.error["call"] == {"name": "charge", "n": 1}
    assert "the card was declined" in step.error["message"]
    run.skip("a", charge(7), call=step.calls[1])
    assert (step.output["cents"], done) == (7, ["reserved"])
    run.rewind("a", call={"name": "reserve", "n": 1})
    assert (run.status, done) == ("failed", ["reserved"] * 2)
    run.skip("a", call=step.error["call"])
    assert (run.status, step.output) == ("completed", None)


def test_a_test_can_replace_a_call(foliot, start_once, style):
    async def step(task):
        await result(task.sleep("pause", 1))
        first = await result(task.run("first", charge, 1))
        second = await result(task.run("second", charge, 2))
        return first.cents, second.cents

    _, step = start_once(style(step))
    foliot.replace("a", call="first", output=Receipt(10, NOON))
    foliot.replace("a", lambda cents: charge(cents * 10), call="second")
    foliot.advance(seconds=1)
    assert step.output == [10, 20]


def test_each_item_has_calls_of_its_own(start):
    @dataclass
    class Basket:
        each: int

    def step(task: Task[Basket]):
        return task.run("charge", charge, task.item).cents * task.params.each

    _, step = start(step, {"prices": [1, 2], "each": 2}, for_each="params.prices")
    assert step.output == [2, 4]
    assert [call["output"]["cents"] for call in step.calls_of(1)] == [2]


def test_a_client_spares_the_replays(start_once, style):
    async def step(task):
        return [await result(task.run("count", int, n)) for n in range(20)]

    _, step = start_once(style(step))
    assert (step.output, len(step.tasks)) == (list(range(20)), 1)


def test_a_pause_or_a_cancel_stops_a_function_between_calls(foliot, start_once, style):
    done = []

    def work(task, n):
        done.append(n)
        if n == 1:
            foliot.client.pause_step(task.workflow, "a")
        if n == 3:
            foliot.client.cancel_run(task.run_id)

    async def step(task):
        for n in range(6):
            await result(task.run("work", work, task, n))

    run, _ = start_once(style(step))
    assert done == [0, 1]
    foliot.client.resume_step(run.json["workflow"], "a")
    assert (run.status, done) == ("cancelled", [0, 1, 2, 3])

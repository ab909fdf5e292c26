import asyncio
import json
import threading
from contextlib import contextmanager
from contextvars import ContextVar

import pytest

from foliot_sdk import Defer, Fail, Steps
from foliot_sdk.running.attempt import Attempt
from foliot_sdk.running.outcomes import Deferred, Failed
from tests.sdk.hosting import WAYS_TO_RUN, new_task


@pytest.fixture
def steps():
    return Steps()


@pytest.fixture(params=WAYS_TO_RUN)
def outcome_of(request, steps):
    def outcome_of(function):
        task = new_task(str(id(function)))
        steps.step(task.step)(function)
        return WAYS_TO_RUN[request.param](Attempt(steps.function_for(task), task, 20))

    return outcome_of


def test_hooks_nest_in_order_where_the_step_runs(steps, outcome_of):
    events = []

    def note(name):
        events.append((name, threading.get_ident()))

    @steps.around
    def outer(task):
        note("(")
        yield
        note(")")

    @steps.around
    async def inner(task):
        note("[")
        yield
        note("]")

    async def awaited(task):
        await asyncio.sleep(0)
        note("async")

    for step, order in [(lambda task: note("plain"), "(plain)"), (awaited, "([async])")]:
        events.clear()
        outcome_of(step)
        names, threads = zip(*events, strict=True)
        assert ("".join(names), len(set(threads))) == (order, 1)


def test_an_async_step_behind_a_plain_decorator_is_inside_the_hooks(steps, outcome_of):
    current = ContextVar("current", default=None)

    @steps.around
    def hook(task):
        token = current.set(task.run_id)
        yield
        current.reset(token)

    async def step(task):
        return current.get()

    assert json.loads(outcome_of(lambda task: step(task)).members) == {"output": "x"}


def test_a_hook_may_change_an_exception_but_not_swallow_it(steps, outcome_of):
    @steps.around
    def hook(task):
        try:
            yield
        except KeyError as error:
            raise Fail("no such key") from error
        except ZeroDivisionError:
            pass

    async def divide(task):
        return 1 / 0

    def defer(task):
        raise Defer

    assert outcome_of(lambda task: task.params["a"]) == Failed("no such key", retryable=False)
    assert isinstance(outcome_of(defer), Deferred)
    for step in (divide, lambda task: 1 / 0):
        assert "a hook caught the step's exception" in outcome_of(step).message


def test_only_a_generator_is_a_hook(steps):
    for wrong in (print, contextmanager(lambda task: (yield))):
        with pytest.raises(TypeError, match="yields once"):
            steps.around(wrong)


def test_the_fixture_runs_hooks_and_lets_a_test_fail(foliot, steps, tmp_path):
    @steps.around
    def hook(task):
        yield
        task.patch_state({"after": task.step})

    steps.step("a")(lambda task: task.params and pytest.fail("from the step"))
    (file := tmp_path / "flow.yaml").write_text("{id: flow, steps: {a: {}}}")
    foliot.load(file, steps=steps)
    assert foliot.start("flow").state == {"after": "a"}
    with pytest.raises(pytest.fail.Exception, match="from the step"):
        foliot.start("flow", {"fail": True})

"""Ordinary values as JSON, typed parameters, and the check of a step's signature."""

import enum
import functools
import json
import uuid
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from types import MappingProxyType
from typing import TypedDict
from unittest import mock

import pydantic
import pytest
from markupsafe import Markup

from foliot_sdk import Steps, Task, values
from foliot_sdk.running.attempt import Attempt
from foliot_sdk.running.outcomes import Completed
from tests.sdk.hosting import new_task

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)


class Size(enum.Enum):
    LARGE = "L"


class Card(pydantic.BaseModel):
    last_four: str = pydantic.Field(alias="lastFour")
    seen: datetime = NOON


class Iban(pydantic.BaseModel):
    number: str


@dataclass
class Order:
    total: Decimal
    due: datetime
    card: Card | None = None


class Named(TypedDict):
    name: str


@pytest.mark.parametrize(
    ("value", "kind", "expected"),
    [
        (NOON, datetime, "2030-01-01T12:00:00+00:00"),
        ({date(2030, 1, 1): (1, 2)}, dict[date, tuple[int, int]], {"2030-01-01": [1, 2]}),
        (timedelta(seconds=90), timedelta, "PT90S"),
        (Decimal("1.10"), Decimal, "1.10"),
        (uuid.UUID(int=1), uuid.UUID, "00000000-0000-0000-0000-000000000001"),
        ({Size.LARGE}, set[Size], ["L"]),
        (b"\xff", bytes, "/w=="),
        (Path("a/b"), Path, "a/b"),
        (Markup("<b>"), Markup, "<b>"),
        (2**70, int, 2**70),
        ({1: "a"}, dict[int, str], {"1": "a"}),
        ([Iban(number="1")], list[Card | Iban], [{"number": "1"}]),
        (
            Order(Decimal(5), NOON, Card(lastFour="4242")),
            Order,
            {
                "total": "5",
                "due": "2030-01-01T12:00:00+00:00",
                "card": {"lastFour": "4242", "seen": "2030-01-01T12:00:00Z"},
            },
        ),
    ],
)
def test_a_value_goes_out_as_json_and_comes_back_as_its_type(value, kind, expected):
    assert values.as_json(value) == expected
    back = values.reader(kind)(expected)
    assert (back, type(back)) == (value, type(value))


@pytest.mark.parametrize(
    "value", [defaultdict(int, a=1), {None: 1, True: 2, 1.5: 3}, (1, 2.0, -0.0, 1e300), "\u2028é"]
)
def test_what_the_json_module_takes_is_written_as_it_writes_it(value):
    assert values.dumps(value) == json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    assert values.as_json(MappingProxyType({"a": value})) == {"a": json.loads(json.dumps(value))}


NO_ZONE = datetime(2030, 1, 1)


@pytest.mark.parametrize(
    "value", [NO_ZONE, Order(Decimal(1), NO_ZONE), [Card(lastFour="1", seen=NO_ZONE)]]
)
def test_a_time_with_no_zone_is_refused_where_it_is_given(value, client):
    for function in (lambda task: value, lambda task: task.patch_state({"at": value})):
        outcome = Attempt(function, new_task(), 20).run()
        assert "has no zone" in outcome.message and not outcome.retryable
    with pytest.raises(ValueError, match="has no zone"):
        client.start_run("flow", {"at": value})
    with pytest.raises(ValueError, match="has no zone"):
        next(client.list_runs(created_after=NO_ZONE))


def outcome_of(steps, params):
    task = new_task()
    task.params = params
    return Attempt(steps.function_for(task), task, 20).run()


def plain(task: Task[Order]):
    return task.params.due.year


async def awaited(task: "Task[Order]"):
    return task.params.due.year


@functools.wraps(awaited)
def hiding(task):
    return awaited(task)


@pytest.mark.parametrize("function", [plain, awaited, hiding])
def test_parameters_have_the_type_that_the_step_names_and_hooks_see_json(function):
    steps, seen = Steps(), []
    steps.step("a")(function)

    @steps.around
    def hook(task):
        try:
            yield
        finally:
            seen.append(task.params["total"])

    given = {"total": "5", "due": "2030-01-01T12:00:00Z", "other": 1}
    assert outcome_of(steps, given) == Completed(b'{"output":2030}')
    refused = outcome_of(steps, given | {"due": 7})
    assert "do not fit step 'a'" in refused.message and "$.due" in refused.message
    assert not refused.retryable and set(seen) == {"5"}


def test_a_model_that_refuses_parameters_does_not_quote_them():
    steps = Steps()

    @steps.step
    def a(task: Task[Iban]): ...

    message = outcome_of(steps, {"number": ["secret"]}).message
    assert "$.number" in message and "secret" not in message


def yields(task):
    yield


def ambiguous(task: Task[Order | Named]): ...


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda: 1, "one argument, the task"),
        (lambda task, order: 1, "'order'"),
        (lambda *, task: 1, "one argument, the task"),
        (yields, "yields"),
        (ambiguous, "cannot be read as the parameters"),
    ],
)
def test_a_wrong_signature_is_refused_when_it_is_declared(function, words):
    with pytest.raises(TypeError, match=words):
        Steps().step("a")(function)


@mock.patch("os.getcwd")
def injected(task, getcwd):
    return 1


def unresolved(task: "NotImported", extra: "Nor[This]" = None):  # noqa: F821
    return 1


class Handler:
    def __call__(self, task):
        return 1


@pytest.mark.parametrize(
    "function",
    [injected, unresolved, Handler(), functools.partial(lambda n, task: n, 1), lambda *given: 1],
)
def test_any_function_that_can_take_the_task_is_accepted(function):
    steps = Steps()
    steps.step("a")(function)
    assert outcome_of(steps, {}) == Completed(b'{"output":1}')

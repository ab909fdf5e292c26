"""A pydantic model that a call returns comes back as it was, or fails the step."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, TypeVar

import pytest
from pydantic import (
    AfterValidator,
    AliasPath,
    BaseModel,
    Field,
    Json,
    PlainSerializer,
    RootModel,
    SecretStr,
    computed_field,
    model_validator,
)

T = TypeVar("T")


class Aliased(BaseModel, frozen=True):
    written: int = Field(0, serialization_alias="Written")
    read: int = Field(0, validation_alias="Read")
    deep: int = Field(0, validation_alias=AliasPath("in", 0))
    both: int = Field(0, alias="Both")


class Derived(BaseModel, extra="forbid"):
    text: Json[list[int]]

    @computed_field
    def size(self) -> int:
        return len(self.text)


class FromAnApi(BaseModel):
    user_id: int = Field(alias="userId")

    @model_validator(mode="before")
    @classmethod
    def only_the_id(cls, given):
        return {"userId": given["userId"]}


class Page(BaseModel, Generic[T]):
    items: list[T]


@dataclass
class Holder:
    inner: Aliased


ALIASED = Aliased.model_validate({"written": 1, "Read": 2, "in": [3], "Both": 4})


@pytest.fixture
def call(foliot, start_once):
    def call(output, returns):
        """The step, and what the call gave it in each send."""
        got = []

        def step(task):
            got.append(task.run("x", lambda: output, returns=returns))
            task.sleep("pause", 1)

        _, step = start_once(step)
        foliot.advance(seconds=1)
        return step, got

    return call


@pytest.mark.parametrize(
    ("output", "returns"),
    [
        (ALIASED, Aliased),
        ({"a": [ALIASED, None]}, dict[str, list[Aliased | None]]),
        ({Aliased(written=n) for n in range(40)}, set[Aliased]),
        (Holder(ALIASED), Holder),
        (RootModel[list[Aliased]]([ALIASED]), RootModel[list[Aliased]]),
        (Page(items=[ALIASED]), Page[Aliased]),
        (Page[int](items=[1]), Page),
        (Derived(text="[1, 2]"), Derived),
        (FromAnApi(userId=1), FromAnApi),
    ],
)
def test_a_model_comes_back_the_same_in_every_send(call, output, returns):
    assert call(output, returns)[1] == [output, output]


def test_json_that_a_call_returns_is_read_by_alias_too(call):
    assert call({"Both": 4, "Read": 2}, Aliased)[1][0] == Aliased(Both=4, Read=2)


def test_what_has_no_type_comes_back_as_plain_json(call):
    assert call(ALIASED, None)[1][0] == {"Written": 1, "read": 2, "deep": 3, "Both": 4}
    assert call(Derived(text="[1]"), None)[1][0] == {"text": [1], "size": 1}
    page = Page(items=[datetime(2030, 1, 1, tzinfo=UTC), (1, 2), {3: 4}])
    assert call(page, Page[Any])[1][0].items == ["2030-01-01T00:00:00Z", [1, 2], {"3": 4}]


class Login(BaseModel):
    password: SecretStr


class Lossy(BaseModel):
    hidden: int | None = Field(None, exclude=True)
    rounded: Annotated[float, PlainSerializer(round)] = 0
    marked: Annotated[str, AfterValidator(lambda text: text and f"re: {text}")] = ""


class Cat(BaseModel):
    name: str


class Dog(BaseModel):
    name: str


class Lion(Cat):
    pride: str


@pytest.mark.parametrize(
    ("output", "returns", "words"),
    [
        (Login(password="hunter2"), Login, "a secret in Login.password"),
        ([Page(items=[Login(password="hunter2")])], None, "a secret in Page.items.0.password"),
        (Lossy(hidden=1), Lossy, "at Lossy.hidden"),
        ([Lossy(), Lossy(rounded=1.25)], list[Lossy], "at Lossy.rounded"),
        (Page(items=[Lossy(marked="a")]), Page[Lossy], "at Page.items.0.marked"),
        (Lion(name="a", pride="b"), Cat, "at Lion."),
        (Dog(name="a"), Cat | Dog, "at Dog."),
    ],
)
def test_a_model_that_would_change_fails_the_step_and_is_not_recorded(call, output, returns, words):
    step, got = call(output, returns)
    assert (step.status, step.calls, got) == ("failed", [], [])
    assert words in step.error["message"] and "hunter2" not in step.error["message"]

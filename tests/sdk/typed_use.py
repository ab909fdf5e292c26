"""What a type checker makes of the SDK. `make lint` checks this file, and nothing runs it."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import Any, assert_type

from foliot import sdk
from foliot_sdk import AsyncClient, AsyncTask, Client, Steps, Task
from foliot_sdk.replies import Run

steps = Steps()


@dataclass
class Order:
    total: int


def charge(total: int) -> Order:
    return Order(total)


async def refund(total: int) -> Order:
    return Order(total)


@steps.step
def untyped(task: sdk.Task) -> None:
    assert_type(task.params, dict[str, Any])


@steps.step
def plain(task: Task[Order]) -> None:
    assert_type(task.run("charge", charge, task.params.total), Order)
    assert_type(task.links("approval", "yes")["yes"], str)
    assert_type(task.links["approve"]["yes"], str)
    task.run("charge", charge, "5")  # type: ignore[arg-type]


@steps.step
async def awaited(task: AsyncTask[Order]) -> None:
    assert_type(await task.run("charge", charge, task.params.total), Order)
    assert_type(await task.run("refund", refund, 5), Order)
    assert_type(await task.links("approval", "yes"), dict[str, str])
    await task.sleep("pause", 1)


async def clients(blocking: Client, client: AsyncClient) -> None:
    assert_type(blocking.get_run("id"), Run)
    assert_type(blocking.list_runs(stuck=True), Iterator[Run])
    assert_type(await client.get_run("id", wait_seconds=1), Run)
    assert_type(client.list_runs(stuck=True), AsyncIterator[Run])
    await client.get_run(5)  # type: ignore[arg-type]

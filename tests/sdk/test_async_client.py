import asyncio
import inspect
from dataclasses import dataclass

import pytest

from foliot_sdk import AsyncClient, Client, NotFound

WAIT = {"id": "flow", "steps": {"hold": {"wait": {"signal": "go"}}}}


@dataclass
class Params:
    n: int


def test_long_polls_hold_up_neither_the_loop_nor_each_other(client):
    async def main():
        async with AsyncClient(client.url, client._token, client.app) as api:
            await api.register_workflow("flow", WAIT)
            ids = [(await api.start_run("flow", Params(n)))["id"] for n in range(12)]
            polls = [asyncio.create_task(api.get_run(run_id, wait_seconds=30)) for run_id in ids]
            async for run in api.list_runs(status="running"):
                await api.signal_run(run["id"], "go")
            with pytest.raises(NotFound):
                await api.get_run("none")
            return await asyncio.gather(*polls)

    runs = asyncio.run(main())
    assert [(r["status"], r["params"]) for r in runs] == [
        ("completed", {"n": n}) for n in range(12)
    ]


def test_every_method_is_awaited_and_has_the_same_arguments():
    for name, method in inspect.getmembers(Client, inspect.isfunction):
        if not name.startswith("_"):
            twin = getattr(AsyncClient, name)
            is_async = inspect.iscoroutinefunction(twin) or inspect.isasyncgenfunction(twin)
            assert is_async, f"mark {name} with @route or @listing"
            assert inspect.signature(twin) == inspect.signature(method)

"""The API, one method for each route."""

import inspect
from collections.abc import AsyncIterator, Callable
from functools import cached_property, partial, wraps
from itertools import islice
from typing import Any, Self

from foliot_sdk.client.apps import AppRoutes
from foliot_sdk.client.bulk_jobs import BulkJobRoutes
from foliot_sdk.client.credentials import CredentialRoutes
from foliot_sdk.client.repairs import RepairRoutes
from foliot_sdk.client.routes import LISTINGS, ROUTES, Awaited
from foliot_sdk.client.schedules import ScheduleRoutes
from foliot_sdk.client.tasks import TaskRoutes
from foliot_sdk.client.triggers import TriggerRoutes
from foliot_sdk.client.workflows import WorkflowRoutes
from foliot_sdk.client.workspaces import WorkspaceRoutes
from foliot_sdk.running.threads import off_the_loop


class _Routes(
    AppRoutes,
    BulkJobRoutes,
    CredentialRoutes,
    RepairRoutes,
    ScheduleRoutes,
    TaskRoutes,
    TriggerRoutes,
    WorkflowRoutes,
    WorkspaceRoutes,
):
    pass


class Client(_Routes):
    """Safe to share between threads and over a fork. Lists fetch their pages as needed."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(Awaited, _Routes):
    """`Client`, with each method awaited and each list an async iterator. Any loop may use it."""

    @cached_property
    def _blocking(self) -> Client:
        client = Client.__new__(Client)
        client.__dict__ = self.__dict__  # The same settings and connections.
        return client

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def _awaited(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    async def awaited(self: AsyncClient, /, *args: Any, **kwargs: Any) -> Any:
        return await off_the_loop(partial(method, self._blocking, *args, **kwargs))

    return awaited


def _iterated(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    async def iterated(self: AsyncClient, /, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        items = method(self._blocking, *args, **kwargs)
        while found := await off_the_loop(lambda: list(islice(items, 1))):
            yield found[0]

    return iterated


for _name, _method in inspect.getmembers(_Routes, inspect.isfunction):
    if _method in ROUTES or _method in LISTINGS:
        setattr(AsyncClient, _name, (_awaited if _method in ROUTES else _iterated)(_method))

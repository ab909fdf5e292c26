"""Schedules that an app makes while it runs."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, cast

from foliot_sdk.client.routes import listing, route
from foliot_sdk.client.transport import Transport, members
from foliot_sdk.replies import Schedule


class ScheduleRoutes(Transport):
    @route
    def put_schedule(
        self,
        schedule: str,
        workflow: str | None = None,
        cron: str | None = None,
        *,
        timezone: str | None = None,
        params: Mapping[str, Any] | None = None,
        overlap: Literal["skip", "allow"] | None = None,
        paused: bool | None = None,
    ) -> Schedule:
        """Make or replace it. With `paused` alone, only pause or resume it."""
        body = members(
            workflow=workflow,
            cron=cron,
            timezone=timezone,
            params=params,
            overlap=overlap,
            paused=paused,
        )
        path = self._in_app("schedules", schedule)
        return cast(Schedule, self.request("PUT", path, json=body, repeatable=True))

    @route
    def get_schedule(self, schedule: str) -> Schedule:
        return cast(Schedule, self.request("GET", self._in_app("schedules", schedule)))

    @listing
    def list_schedules(self, *, workflow: str | None = None) -> Iterator[Schedule]:
        return self.pages(self._in_app("schedules"), {"workflow": workflow})

    @route
    def delete_schedule(self, schedule: str) -> None:
        self.request("DELETE", self._in_app("schedules", schedule))

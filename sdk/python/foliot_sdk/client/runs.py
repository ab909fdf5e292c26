"""Starting, finding and signalling runs."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, TypedDict, Unpack, cast

from foliot_sdk.client.routes import listing, route
from foliot_sdk.client.transport import Transport, members
from foliot_sdk.errors import FoliotError
from foliot_sdk.replies import Call, Item, Run, RunCounts

_MOST_READS = 3


class RunFilter(TypedDict, total=False):
    status: str | list[str]
    workflow: str
    step: str
    key: str
    label: Mapping[str, str | int] | str | list[str]
    """By name, or as `NAME:VALUE`. A run must have all of them."""
    idempotency_key: str
    error_class: str
    error_contains: str
    failure: str
    stuck: bool
    waiting_for: str
    created_after: datetime | str
    created_before: datetime | str
    ended_after: datetime | str
    ended_before: datetime | str


class RunSearch(RunFilter, total=False):
    id: str | list[str]


class RunRoutes(Transport):
    @route
    def start_run(
        self,
        workflow: str,
        params: Any = None,
        *,
        idempotency_key: str | None = None,
        wait_seconds: float | None = None,
    ) -> Run:
        """With `wait_seconds`, up to 30, it returns when the run has ended or the time is up."""
        body = members(workflow=workflow, params=params, idempotency_key=idempotency_key)
        run: Run = self.request(
            "POST",
            self._in_app("runs"),
            json=body,
            query=members(wait_seconds=wait_seconds),
            timeout=self.timeout + (wait_seconds or 0),
            repeatable=bool(idempotency_key),
        )
        return run if self._fetch_omitted(run) else self.get_run(run["id"])

    @route
    def get_run(self, run_id: str, *, wait_seconds: float | None = None) -> Run:
        """With `wait_seconds`, up to 30, it returns as soon as the run has ended."""
        path, query = self._in_app("runs", run_id), members(wait_seconds=wait_seconds)
        timeout = self.timeout + (wait_seconds or 0)
        for _ in range(_MOST_READS):
            run: Run = self.request("GET", path, query=query, timeout=timeout)
            if self._fetch_omitted(run):
                return run
            query = {}  # The caller's wait has been spent.
        raise FoliotError(f"Run {run_id} kept changing while its outputs were read. Try again.")

    @route
    def get_step_output(self, run_id: str, step: str) -> Any:
        """None if the step has no output."""
        return self.request("GET", self._in_app("runs", run_id, "steps", step, "output"))["output"]

    @listing
    def list_runs(self, **filters: Unpack[RunSearch]) -> Iterator[Run]:
        """In a very large run, steps with `outputOmitted` need `get_step_output`."""
        return self.pages(self._in_app("runs"), members(**filters))

    @listing
    def list_all_runs(self, **filters: Unpack[RunSearch]) -> Iterator[Run]:
        """Of every app in the credential's reach."""
        return self.pages("/runs", members(**filters))

    @route
    def count_runs(
        self,
        *,
        interval_seconds: int | None = None,
        intervals: int | None = None,
        app_id: str | None = None,
    ) -> RunCounts:
        """By status, for each recent interval, over every app in reach unless one is named."""
        query = members(interval_seconds=interval_seconds, intervals=intervals, app_id=app_id)
        return cast(RunCounts, self.request("GET", "/runs/counts", query=query))

    @listing
    def list_history(
        self,
        run_id: str,
        *,
        type: str | list[str] | None = None,
        step: str | None = None,
        has_actor: bool | None = None,
    ) -> Iterator[dict[str, Any]]:
        query = members(type=type, step=step, has_actor=has_actor)
        return self.pages(self._in_app("runs", run_id, "history"), query)

    @listing
    def list_items(self, run_id: str, step: str, *, status: str | None = None) -> Iterator[Item]:
        return self.pages(self._in_app("runs", run_id, "steps", step, "items"), {"status": status})

    @listing
    def list_calls(
        self, run_id: str, step: str, *, index: int | None = None, after: int | None = None
    ) -> Iterator[Call]:
        """In the order that they were first recorded. `after` is a call's `number`."""
        query = members(index=index, after=after)
        return self.pages(self._in_app("runs", run_id, "steps", step, "calls"), query)

    @route
    def signal_run(
        self,
        run_id: str,
        name: str,
        payload: Any = None,
        *,
        idempotency_key: str | None = None,
        wait_id: str | None = None,
        reason: str | None = None,
    ) -> None:
        """With a step's `waiting.id`, that wait takes the signal, or else it is refused."""
        body = members(
            payload=payload, idempotency_key=idempotency_key, wait_id=wait_id, reason=reason
        )
        path = self._in_app("runs", run_id, "signals", name)
        self.request("POST", path, json=body, repeatable=bool(idempotency_key))

    def _fetch_omitted(self, run: Run) -> bool:
        """Fills in the outputs that the reply had no room for.

        False if one is not there to fetch, as when its step has been rewound meanwhile.
        """
        omitted = {name: step for name, step in run["steps"].items() if step.get("outputOmitted")}
        for name, step in omitted.items():
            step["output"] = self.get_step_output(run["id"], name)
            step["outputOmitted"] = step["output"] is None
        return not any(step["outputOmitted"] for step in omitted.values())

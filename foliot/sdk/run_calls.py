"""Starting, finding and repairing runs, one at a time or in bulk."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, TypedDict, Unpack, cast

from foliot.sdk.errors import FoliotError, Unreachable
from foliot.sdk.replies import BulkJob, BulkJobSummary, BulkResult, Item, Repaired, Run, RunCounts
from foliot.sdk.transport import Transport, members

BulkAction = Literal["cancel", "redrive", "rewind", "skip", "edit_state", "signal", "purge"]

_MOST_READS = 3


class RunFilter(TypedDict, total=False):
    status: str | list[str]
    workflow: str
    step: str
    key: str
    idempotency_key: str
    error_class: str
    error_contains: str
    stuck: bool
    waiting_for: str
    created_after: datetime | str
    created_before: datetime | str
    ended_after: datetime | str
    ended_before: datetime | str


class RepairOptions(TypedDict, total=False):
    reason: str | None
    dry_run: bool


class RunCalls(Transport):
    def start_run(
        self,
        workflow: str,
        params: Mapping[str, Any] | None = None,
        *,
        idempotency_key: str | None = None,
    ) -> Run:
        body = members(workflow=workflow, params=params, idempotency_key=idempotency_key)
        path = self._in_app("runs")
        run: Run = self.request("POST", path, json=body, repeatable=bool(idempotency_key))
        return run if self._fetch_omitted(run) else self.get_run(run["id"])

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

    def get_step_output(self, run_id: str, step: str) -> Any:
        """None if the step has no output."""
        return self.request("GET", self._in_app("runs", run_id, "steps", step, "output"))["output"]

    def list_runs(self, **filters: Unpack[RunFilter]) -> Iterator[Run]:
        """In a very large run, steps with `outputOmitted` need `get_step_output`."""
        return self.pages(self._in_app("runs"), members(**filters))

    def list_all_runs(self, **filters: Unpack[RunFilter]) -> Iterator[Run]:
        """Of every app in the credential's reach."""
        return self.pages("/runs", members(**filters))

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

    def list_history(self, run_id: str) -> Iterator[dict[str, Any]]:
        return self.pages(self._in_app("runs", run_id, "history"))

    def list_items(self, run_id: str, step: str, *, status: str | None = None) -> Iterator[Item]:
        return self.pages(self._in_app("runs", run_id, "steps", step, "items"), {"status": status})

    def signal_run(
        self,
        run_id: str,
        name: str,
        payload: Any = None,
        *,
        idempotency_key: str | None = None,
        reason: str | None = None,
    ) -> None:
        body = members(payload=payload, idempotency_key=idempotency_key, reason=reason)
        path = self._in_app("runs", run_id, "signals", name)
        self.request("POST", path, json=body, repeatable=bool(idempotency_key))

    def cancel_run(self, run_id: str, **options: Unpack[RepairOptions]) -> Repaired:
        return self._repair("POST", run_id, "cancel", **options)

    def redrive_run(
        self,
        run_id: str,
        *,
        version: int | Literal["latest"] | None = None,
        **options: Unpack[RepairOptions],
    ) -> Repaired:
        return self._repair("POST", run_id, "redrive", version=version, **options)

    def rewind_run(self, run_id: str, step: str, **options: Unpack[RepairOptions]) -> Repaired:
        return self._repair("POST", run_id, "rewind", step=step, **options)

    def skip_step(
        self,
        run_id: str,
        step: str,
        output: Any = None,
        *,
        index: int | None = None,
        **options: Unpack[RepairOptions],
    ) -> Repaired:
        return self._repair(
            "POST", run_id, "skip", step=step, output=output, index=index, **options
        )

    def edit_state(
        self,
        run_id: str,
        patch: Mapping[str, Any],
        *,
        state_version: int | None = None,
        **options: Unpack[RepairOptions],
    ) -> Repaired:
        return self._repair(
            "PATCH", run_id, "state", patch=patch, state_version=state_version, **options
        )

    def purge_run(self, run_id: str, *, deliveries: bool | None = None) -> None:
        self.request("DELETE", self._in_app("runs", run_id), json=members(deliveries=deliveries))

    def start_bulk_job(
        self,
        action: BulkAction,
        *,
        filter: RunFilter | None = None,
        run_ids: Sequence[str] | None = None,
        args: Mapping[str, Any] | None = None,
        per_second: float | None = None,
        **options: Unpack[RepairOptions],
    ) -> BulkJob:
        """`args` is the body of the action's own route, such as `{"step": "ship"}`."""
        body = members(
            action=action,
            filter=None if filter is None else members(**filter),
            run_ids=run_ids,
            args=args,
            per_second=per_second,
            **options,
        )
        return cast(BulkJob, self.request("POST", self._in_app("bulk-jobs"), json=body))

    def get_bulk_job(self, job_id: str) -> BulkJob:
        return cast(BulkJob, self.request("GET", self._in_app("bulk-jobs", job_id)))

    def list_bulk_jobs(self, *, status: str | None = None) -> Iterator[BulkJobSummary]:
        return self.pages(self._in_app("bulk-jobs"), {"status": status})

    def list_bulk_results(
        self,
        job_id: str,
        *,
        status: str | None = None,
        error: str | None = None,
        run_id: str | None = None,
    ) -> Iterator[BulkResult]:
        query = members(status=status, error=error, run_id=run_id)
        return self.pages(self._in_app("bulk-jobs", job_id, "results"), query)

    def cancel_bulk_job(self, job_id: str, *, reason: str | None = None) -> BulkJob:
        path = self._in_app("bulk-jobs", job_id, "cancel")
        return cast(BulkJob, self.request("POST", path, json=members(reason=reason)))

    def _repair(self, method: str, run_id: str, action: str, **body: Any) -> Repaired:
        path, is_dry = self._in_app("runs", run_id, action), bool(body.get("dry_run"))
        repaired: Repaired = self.request(method, path, json=members(**body), repeatable=is_dry)
        try:
            # An output that only a dry run has made is stored nowhere, and keeps its marker.
            if not self._fetch_omitted(repaired["run"]) and not is_dry:
                repaired["run"] = self.get_run(run_id)
        except FoliotError as error:
            if is_dry:
                raise
            # An ApiError would say that the repair was refused, and invite a second one.
            raise Unreachable(
                f"The repair was made, but the run's outputs could not be read: {error}"
            ) from error
        return repaired

    def _fetch_omitted(self, run: Run) -> bool:
        """Fills in the outputs that the reply had no room for.

        False if one is not there to fetch, as when its step has been rewound meanwhile.
        """
        omitted = {name: step for name, step in run["steps"].items() if step.get("outputOmitted")}
        for name, step in omitted.items():
            step["output"] = self.get_step_output(run["id"], name)
            step["outputOmitted"] = step["output"] is None
        return not any(step["outputOmitted"] for step in omitted.values())

"""Repairing many runs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, Unpack, cast

from foliot_sdk.client.repairs import RepairOptions
from foliot_sdk.client.routes import listing, route
from foliot_sdk.client.runs import RunFilter
from foliot_sdk.client.transport import Transport, members
from foliot_sdk.replies import (
    BulkJob,
    BulkJobSummary,
    BulkResult,
)

BulkAction = Literal["cancel", "redrive", "rewind", "skip", "edit_state", "signal", "purge"]


class BulkJobRoutes(Transport):
    @route
    def start_bulk_job(
        self,
        action: BulkAction,
        *,
        filter: RunFilter | None = None,
        run_ids: Sequence[str] | None = None,
        from_job: str | None = None,
        batch: str | None = None,
        idempotency_key: str | None = None,
        args: Mapping[str, Any] | None = None,
        per_second: float | None = None,
        **options: Unpack[RepairOptions],
    ) -> BulkJob:
        """`args` is the body of the action's own route, such as `{"step": "ship"}`.

        `from_job` is the id of a dry run, whose runs and `args` the job takes.
        """
        body = members(
            action=action,
            filter=None if filter is None else members(**filter),
            run_ids=run_ids,
            from_job=from_job,
            batch=batch,
            idempotency_key=idempotency_key,
            args=args,
            per_second=per_second,
            **options,
        )
        path, is_safe = self._in_app("bulk-jobs"), bool(idempotency_key)
        return cast(BulkJob, self.request("POST", path, json=body, repeatable=is_safe))

    @route
    def get_bulk_job(self, job_id: str) -> BulkJob:
        return cast(BulkJob, self.request("GET", self._in_app("bulk-jobs", job_id)))

    @listing
    def list_bulk_jobs(
        self, *, status: str | None = None, dry_run: bool | None = None, batch: str | None = None
    ) -> Iterator[BulkJobSummary]:
        query = members(status=status, dry_run=dry_run, batch=batch)
        return self.pages(self._in_app("bulk-jobs"), query)

    @listing
    def list_all_bulk_jobs(
        self, *, status: str | None = None, dry_run: bool | None = None, batch: str | None = None
    ) -> Iterator[BulkJobSummary]:
        """Of every app in the credential's reach."""
        return self.pages("/runs/bulk-jobs", members(status=status, dry_run=dry_run, batch=batch))

    @listing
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

    @route
    def cancel_bulk_job(self, job_id: str, *, reason: str | None = None) -> BulkJob:
        path = self._in_app("bulk-jobs", job_id, "cancel")
        return cast(BulkJob, self.request("POST", path, json=members(reason=reason)))

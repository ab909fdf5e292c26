"""`foliot bulk`."""

from typing import TextIO

import click

from foliot.cli import terminal, times
from foliot.cli.client import asking, options
from foliot.cli.client.api import Api, Columns, api_command, given
from foliot.cli.client.exits import Exit, Stop
from foliot.cli.client.runs import bulk_progress, repairs
from foliot.cli.terminal import counted
from foliot.common.jsontext import Json
from foliot_sdk.client.transport import members

_JOB_COLUMNS: Columns = {
    "JOB": lambda job: job["id"],
    "ACTION": bulk_progress.action_of,
    "STATUS": lambda job: terminal.status(job["status"]),
    "DONE": lambda job: f"{job['done']}/{job['total']}",
    "REFUSED": lambda job: job["failed"],
    "STARTED": lambda job: times.relative(job["createdAt"]),
    "REASON": lambda job: job["reason"],
}
_RESULT_COLUMNS: Columns = {
    "RUN": lambda result: result["runId"],
    "STATUS": lambda result: terminal.status(result["status"]),
    "WARNINGS": lambda result: ",".join(w["code"] for w in result["warnings"]) or None,
    "": lambda result: result["at"] and bulk_progress.result_words(result),
}

_one_job = options.together(api_command(), click.argument("job"))


def _command(action: repairs.Action) -> click.Command:
    @click.command(action.name, help=action.purpose.format("many runs"))
    @api_command()
    @action.arguments
    @options.run_filters
    @click.option(
        "--ids",
        type=click.File(encoding="utf-8-sig", errors="replace"),
        metavar="FILE",
        help="Not by filters, but the runs whose ids FILE lists (- for standard input).",
    )
    @click.option("--from-job", metavar="JOB", help="Not by filters, but as this dry run showed.")
    @click.option("--job-key", metavar="KEY", help="A repeat with this key gives the same job.")
    @click.option("--per-second", type=options.rate, metavar="N", help="Go no faster than this.")
    @click.option("--detach", is_flag=True, help="Print the job's id, and do not wait for it.")
    @options.reason()
    @options.dry_run
    @options.yes
    def command(
        api: Api,
        filters: dict[str, Json],
        ids: TextIO | None,
        from_job: str | None,
        job_key: str | None,
        per_second: float | None,
        detach: bool,
        reason: str | None,
        dry_run: bool,
        yes: bool,
        **arguments: Json,
    ) -> None:
        runs = given(filter=filters or None, runIds=ids and ids.read().split(), fromJob=from_job)
        if len(runs) != 1:
            raise click.UsageError(
                "Choose the runs in one way: by filters such as --status, --ids or --from-job."
            )
        if not (yes or dry_run):
            asking.require_terminal()
        request = given(
            action=action.name.replace("-", "_"),
            args=members(**arguments) or None,
            reason=reason,
        )
        if dry_run or not yes:
            preview, results = _preview(api, request | runs)
            lines = bulk_progress.summary(results) if results else [terminal.text("No runs match.")]
            if dry_run or not results:
                api.report(preview | {"results": results}, *lines)
                again = f" To act on just these, give --from-job {preview['id']} instead."
                terminal.note(f"Nothing was changed.{again if preview['succeeded'] else ''}")
                return
            terminal.show(*lines, stderr=True)
            if not preview["succeeded"]:
                raise Stop("Every one of these runs would refuse it.", Exit.CONFLICT)
            asking.confirm(f"{action.verb} {counted(preview['succeeded'], 'run')} in {api.app}?")
            # What was approved, and not whatever the filters have come to match since.
            runs = {"fromJob": preview["id"]}
        request |= runs | given(perSecond=per_second, idempotencyKey=job_key)
        job = api.send("POST", api.in_app("bulk-jobs"), request)
        if detach:
            api.report(job, job["id"])
        else:
            _watch(api, job)

    return command


@click.group(
    commands=[_command(action) for action in (*repairs.REPAIRS, repairs.SIGNAL, repairs.PURGE)]
)
def bulk() -> None:
    """Repair, signal or purge many runs as one job."""


@bulk.command("list")
@api_command()
@click.option("--status", type=click.Choice(options.RUN_STATUSES))
@click.option("--dry-runs/--no-dry-runs", default=None, help="Only previews, or none of them.")
@options.paged
def list_jobs(api: Api, status: str | None, dry_runs: bool | None, limit: int | None) -> None:
    """List jobs, newest first. Without --app, of every app."""
    address = api.in_app("bulk-jobs") if api.named_app else "/runs/bulk-jobs"
    columns: Columns = {} if api.named_app else {"APP": lambda job: job["appId"]}
    api.report_list(
        address, {**columns, **_JOB_COLUMNS}, "No jobs.", limit, status=status, dryRun=dry_runs
    )


@bulk.command()
@_one_job
def show(api: Api, job: str) -> None:
    """Show a job and how far it is."""
    found = api.get(api.in_app("bulk-jobs", job))
    api.report(found, *bulk_progress.job_lines(found))


@bulk.command()
@_one_job
def watch(api: Api, job: str) -> None:
    """Follow a job until it ends."""
    _watch(api, api.get(api.in_app("bulk-jobs", job)))


@bulk.command()
@_one_job
@click.option("--status", type=click.Choice(["succeeded", "failed", "not_reached"]))
@options.paged
def results(api: Api, job: str, status: str | None, limit: int | None) -> None:
    """List what became of each of a job's runs."""
    address = api.in_app("bulk-jobs", job, "results")
    api.report_list(address, _RESULT_COLUMNS, "No results.", limit, status=status)


@bulk.command()
@_one_job
@options.reason()
def stop(api: Api, job: str, reason: str | None) -> None:
    """Cancel a job. What it has done stands."""
    stopped = api.send("POST", api.in_app("bulk-jobs", job, "cancel"), given(reason=reason))
    api.report(stopped, *bulk_progress.job_lines(stopped))


def _preview(api: Api, request: Json) -> tuple[Json, list[Json]]:
    job = api.send("POST", api.in_app("bulk-jobs"), request | {"dryRun": True})
    job = bulk_progress.follow(api, job)
    if job["status"] != "completed":
        raise Stop(f"The preview, job {job['id']}, ended as {job['status']}.", Exit.WORK_FAILED)
    return job, list(api.items(api.in_app("bulk-jobs", job["id"], "results")))


def _watch(api: Api, job: Json) -> None:
    try:
        job = bulk_progress.follow(api, job)
    finally:
        if job["status"] == "running":
            terminal.note(
                f"The job goes on. To end it: foliot bulk stop {job['id']} --app {api.app}"
            )
    lines = bulk_progress.job_lines(job)
    if job["failed"] and not api.as_json:
        refused = api.items(api.in_app("bulk-jobs", job["id"], "results"), status="failed")
        lines += [terminal.text(""), *bulk_progress.summary(refused)]
    api.report(job, *lines)
    if job["failed"] or job["status"] != "completed":
        raise click.exceptions.Exit(Exit.WORK_FAILED)

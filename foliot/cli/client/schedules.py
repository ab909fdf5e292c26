"""`foliot schedules`."""

import click
from rich.text import Text

from foliot.cli import terminal, times
from foliot.cli.client import asking, options
from foliot.cli.client.api import Api, Columns, api_command, given
from foliot.common.jsontext import Json

_COLUMNS: Columns = {
    "SCHEDULE": lambda schedule: schedule["id"],
    "WORKFLOW": lambda schedule: schedule["workflow"],
    "CRON": lambda schedule: schedule["cron"],
    "ZONE": lambda schedule: schedule["timezone"],
    "NEXT RUN": lambda schedule: (
        terminal.status("paused")
        if schedule["paused"]
        else schedule["nextRunAt"] and times.relative(schedule["nextRunAt"])
    ),
    "SKIPPED": lambda schedule: _skipped(schedule),
}


@click.group()
def schedules() -> None:
    """Make, pause and delete schedules."""


@schedules.command("list")
@api_command()
@click.option("--workflow", help="Only those of this workflow.")
@options.paged
def list_schedules(api: Api, workflow: str | None, limit: int | None) -> None:
    """List an app's schedules, those of workflow files too."""
    api.report_list(api.in_app("schedules"), _COLUMNS, "No schedules.", limit, workflow=workflow)


@schedules.command("set")
@api_command()
@click.argument("schedule")
@click.argument("workflow")
@click.argument("cron")
@click.option("--timezone", metavar="ZONE", help="Such as Europe/Berlin. [UTC]")
@options.json_option("--params", "The parameters of each run.")
@click.option(
    "--overlap",
    type=click.Choice(["skip", "allow"]),
    help="What a tick does while the last run goes on. [skip]",
)
@click.option("--paused", is_flag=True, help="Start no run until it is resumed.")
def set_schedule(api: Api, schedule: str, **members: Json) -> None:
    """Make or replace a schedule. Put CRON in quotes: '0 8 * * MON'."""
    _report(api, api.send("PUT", api.in_app("schedules", schedule), given(**members)))


@schedules.command()
@api_command()
@click.argument("schedule")
def show(api: Api, schedule: str) -> None:
    """Show a schedule, and why it is skipping if it is."""
    _report(api, api.get(api.in_app("schedules", schedule)))


@schedules.command()
@api_command()
@click.argument("schedule")
def pause(api: Api, schedule: str) -> None:
    """Start no runs until it is resumed. A file's schedule is workflow:ID."""
    _report(api, api.send("PUT", api.in_app("schedules", schedule), {"paused": True}))


@schedules.command()
@api_command()
@click.argument("schedule")
def resume(api: Api, schedule: str) -> None:
    """Go on from the next tick."""
    _report(api, api.send("PUT", api.in_app("schedules", schedule), {"paused": False}))


@schedules.command()
@api_command()
@click.argument("schedule")
@options.yes
def delete(api: Api, schedule: str, yes: bool) -> None:
    """End a schedule. The runs that it has started go on."""
    address = api.in_app("schedules", schedule)
    asking.confirm(f"Delete the schedule {schedule} from {api.app}?", yes)
    api.send("DELETE", address)
    api.report({"id": schedule, "deleted": True}, f"Deleted {schedule}.")


def _report(api: Api, schedule: Json) -> None:
    skipping, paused = schedule["skipping"], terminal.status("paused")
    facts = {
        "Schedule": schedule["id"],
        "Workflow": schedule["workflow"],
        "Cron": f"{schedule['cron']} ({schedule['timezone']})",
        "Params": terminal.brief(schedule["params"]),
        "Overlap": schedule["overlap"],
        "Next run": paused if schedule["paused"] else times.moment(schedule["nextRunAt"]),
        "Last run": schedule["lastRunId"],
        "Skipped": _skipped(schedule),
        "Skipping": skipping and f"{skipping['ticks']:,} in a row: {skipping['message']}",
    }
    api.report(schedule, *terminal.facts(facts))


def _skipped(schedule: Json) -> Text:
    ticks = terminal.counted(schedule["skippedTicks"], "tick")
    return terminal.text(ticks, "red" * bool(schedule["skipping"]))

"""Following a bulk job, and summing up what it did."""

import time
from collections import Counter
from collections.abc import Iterable

from rich import progress
from rich.text import Text

from foliot.cli import terminal, times
from foliot.cli.client.api import Api
from foliot.cli.client.runs import plans
from foliot.cli.terminal import counted, line
from foliot.common.jsontext import Json

_FIRST_PAUSE_SECONDS = 0.02
_LONGEST_PAUSE_SECONDS = 0.5
_KINDS_SHOWN = 10


def follow(api: Api, job: Json) -> Json:
    """The job, once it has ended."""
    screen = terminal.console(stderr=True)
    bar = progress.Progress(
        progress.TextColumn("preview" if job["dryRun"] else job["action"], markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[refused]}", style="red", markup=False),
        progress.TimeRemainingColumn(),
        console=screen,
        transient=True,
        disable=not screen.is_terminal,
    )
    task, pause = bar.add_task("", total=job["total"], refused=""), _FIRST_PAUSE_SECONDS
    with bar:
        while job["status"] == "running":
            refused = f"{job['failed']:,} refused" if job["failed"] else ""
            bar.update(task, completed=job["done"], refused=refused)
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
            job = api.get(api.in_app("bulk-jobs", job["id"]))
    return job


def job_lines(job: Json) -> list[Text]:
    cancelled = job["cancelled"]
    return terminal.facts(
        {
            "Job": job["id"],
            "Action": action_of(job) + (f" {terminal.brief(job['args'])}" if job["args"] else ""),
            "Filter": job["filter"] and terminal.brief(job["filter"]),
            "From job": job["fromJob"],
            "Status": line(
                terminal.status(job["status"]), f" by {cancelled['actor']}" if cancelled else ""
            ),
            "Runs": f"{job['done']:,} of {job['total']:,} done: "
            f"{job['succeeded']:,} succeeded, {job['failed']:,} refused",
            "Started": f"{times.moment(job['createdAt'])} by {job['actor']}",
            "Reason": job["reason"],
        }
    )


def action_of(job: Json) -> str:
    return f"{job['action']}{' (dry run)' if job['dryRun'] else ''}"


def result_words(result: Json) -> str:
    if result["error"]:
        return f"refused: {result['message']}"
    return plans.plan_words(result) or "allowed"


def summary(results: Iterable[Json]) -> list[Text]:
    """Runs with the same result share a line."""
    counts: Counter[str] = Counter()
    examples: dict[str, Json] = {}
    warned: dict[tuple[str, str], tuple[str, set[str]]] = {}
    for result in results:
        for warning in result["warnings"]:
            kind = warning["code"], warning["step"]
            warned.setdefault(kind, (warning["message"], set()))[1].add(result["runId"])
        words = result_words(result)
        counts[words] += 1
        examples.setdefault(words, result)
    rows = [
        [
            f"{count:,}",
            examples[words]["runId"],
            terminal.text(words, "red" if examples[words]["error"] else ""),
        ]
        for words, count in counts.most_common(_KINDS_SHOWN)
    ]
    lines = terminal.table(["RUNS", "SUCH AS", "RESULT"], rows, wrap=True)
    if len(counts) > _KINDS_SHOWN:
        lines.append(terminal.text(f"and {counted(len(counts) - _KINDS_SHOWN, 'other result')}"))
    lines += [Text()] if warned else []
    for message, run_ids in warned.values():
        lines.append(plans.warning_line(f"in {counted(len(run_ids), 'run')}: {message}"))
    return lines

"""An app's health as a person reads it."""

from rich.text import Text

from foliot.cli import terminal, times
from foliot.cli.terminal import counted, line
from foliot.common.jsontext import Json


def health_lines(health: Json) -> list[Text]:
    backlog, due, push = health["backlog"], health["oldestDueTask"], health["lastPush"]
    lines = terminal.facts(
        {
            "Running": counted(health["running"], "run"),
            "Stuck": terminal.text(counted(health["stuck"], "run"), "red" * bool(health["stuck"])),
            "Backlog": f"{counted(backlog['total'], 'task')}: {backlog['queued']:,} queued, "
            f"{backlog['worker']:,} for workers, {backlog['paused']:,} paused",
            "Oldest due": due
            and f"{due['workflow']}/{due['step']}, {times.relative(due['dueAt'])}, "
            f"in run {due['runId']}",
            "Last push": push and _push(push),
        }
    )
    if health["pauses"]:
        paused = (
            [f"{p['workflow']}/{p['step']}", p["backlog"], times.relative(p["at"]), p["reason"]]
            for p in health["pauses"]
        )
        lines += [Text(), *terminal.table(["PAUSED", "HELD", "SINCE", "REASON"], paused)]
    if health["morePauses"]:
        lines.append(terminal.text("There are more paused steps than these.", "dim"))
    for group in health["failures"]:
        lines += [Text(), *_failure_lines(group)]
    if health["moreFailures"]:
        lines.append(terminal.text("There are more kinds of failure than these.", "dim"))
    if skipping := health.get("skippingSchedules"):  # An older server sends none.
        rows = ([s["id"], s["ticks"], times.relative(s["at"]), s["message"]] for s in skipping)
        lines += [Text(), *terminal.table(["SKIPPING", "TICKS", "LAST", "WHY"], rows)]
    if health.get("moreSkippingSchedules"):
        lines.append(terminal.text("More schedules are skipping than these.", "dim"))
    return lines


def _failure_lines(group: Json) -> list[Text]:
    """Each count stands beside the options that list or repair those very runs."""
    rows = [
        [cause["failed"], cause["retrying"], cause["filter"]["failure"], cause["message"]]
        for cause in group["messages"]
    ]
    if len(rows) > 1:
        whole = "all of these, and rarer causes" if group["moreMessages"] else "all of these"
        rows.append(
            [group["failed"], group["retrying"], group["filter"]["failure"], Text(whole, "dim")]
        )
    place = f"{group['workflow']}/{group['step']}" if group["step"] else group["workflow"]
    return [
        line(
            terminal.text(f"{place}: {group['class']}", "red"),
            f" in {counted(group['count'], 'run')}. ",
            terminal.text(f"Select with --workflow {group['workflow']} --failure …", "dim"),
        ),
        *terminal.table(["FAILED", "RETRYING", "FAILURE", "FOR EXAMPLE"], rows),
    ]


def _push(push: Json) -> Text:
    cause = f" ({push['errorClass']})" if push["errorClass"] else ""
    return line(terminal.status(push["outcome"]), f"{cause}, {times.relative(push['at'])}")

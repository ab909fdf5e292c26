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
    if health["failures"]:
        failures = (
            [
                f"{f['workflow']}/{f['step'] or '-'}",
                f["class"],
                f["failed"],
                f["retrying"],
                f["message"],
            ]
            for f in health["failures"]
        )
        headings = ["FAILING", "CLASS", "FAILED", "RETRYING", "FOR EXAMPLE"]
        lines += [Text(), *terminal.table(headings, failures)]
    if health["moreFailures"]:
        lines.append(terminal.text("There are more kinds of failure than these.", "dim"))
    if skipping := health.get("skippingSchedules"):  # An older server sends none.
        rows = ([s["id"], s["ticks"], times.relative(s["at"]), s["message"]] for s in skipping)
        lines += [Text(), *terminal.table(["SKIPPING", "TICKS", "LAST", "WHY"], rows)]
    if health.get("moreSkippingSchedules"):
        lines.append(terminal.text("More schedules are skipping than these.", "dim"))
    return lines


def _push(push: Json) -> Text:
    cause = f" ({push['errorClass']})" if push["errorClass"] else ""
    return line(terminal.status(push["outcome"]), f"{cause}, {times.relative(push['at'])}")

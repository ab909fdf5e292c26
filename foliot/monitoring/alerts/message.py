"""What is posted to the alert URL: a `text` for Slack, and the same groups for a program."""

import html
import re

from foliot.common.clock import format_time
from foliot.common.jsontext import Json
from foliot.store.monitoring.alert_groups import AlertGroup
from foliot.store.monitoring.alerts import Due
from foliot.workflows.model.display import one_line

_MAX_SHOWN = 200
# For one, for several, and what the example is.
_WORDS = {
    "failed_runs": ("run failed", "runs failed", "run"),
    "stuck_runs": ("run is stuck", "runs are stuck", "run"),
    "refused_deliveries": ("delivery was refused", "deliveries were refused", "delivery"),
    "skipped_ticks": ("tick was skipped", "ticks were skipped", "schedule"),
}
# Chat programs make links and mentions of bare text too: example.com, https://…, @here.
_LINK_OR_MENTION = re.compile(r"(?<=@)(?=\w)|(?<=\.)(?=[^\W\d])|(?<=:)(?=//)")
_ZERO_WIDTH_SPACE = "\u200b"


def compose(due: Due) -> Json:
    lines = [line for group, found_at in due.groups for line in _lines(group, found_at)]
    if due.left_out:
        lines.append(f"Groups left for the next message: {due.left_out}")
    return {
        "text": "\n".join(lines),
        "alerts": [_facts(group, found_at) for group, found_at in due.groups],
    }


def _facts(group: AlertGroup, found_at: int) -> Json:
    return {
        "kind": group.kind,
        "appId": group.app_id,
        "workflow": group.workflow,
        "step": group.step,
        "cause": group.cause,
        "count": group.number,
        "foundAt": format_time(found_at),
        **dict.fromkeys(("runId", "deliveryId", "scheduleId")),
        f"{_WORDS[group.kind][2]}Id": group.example_id,
    }


def _lines(group: AlertGroup, found_at: int) -> list[str]:
    one, many, noun = _WORDS[group.kind]
    named = {"app": group.app_id, "workflow": group.workflow, "step": group.step}
    place = ", ".join(f"{word} {_literal(name)}" for word, name in named.items() if name)
    cause = f" ({group.cause})" if group.cause else ""
    example = f"{noun.capitalize()} {_literal(group.example_id)}"
    if group.example_message:
        example += f": {_literal(group.example_message)}"
    elif group.kind == "stuck_runs":
        example += ": the step is due, and is paused or nobody has taken it"
    headline = f"{group.number} {one if group.number == 1 else many}"
    found = format_time(found_at)[: len("2027-03-01T09:00")].replace("T", " ")
    return [f"Foliot: {headline} in {place}{cause}, found {found} UTC", f"    {example}"]


def _literal(text: str) -> str:
    """Users' text as code on one line, in which Slack finds no mention, link or formatting."""
    inert = _LINK_OR_MENTION.sub(_ZERO_WIDTH_SPACE, one_line(text, _MAX_SHOWN))
    return "`" + html.escape(inert.replace("`", "'"), quote=False) + "`"

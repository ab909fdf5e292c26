"""Following a run's history, and putting its events into words."""

from collections.abc import Iterator

from rich.text import Text

from foliot.cli import terminal, times
from foliot.cli.client.api import LARGEST_PAGE, given, path
from foliot.cli.client.runs.timeline import UNDOING, call_name, failure
from foliot.cli.terminal import brief, line, text
from foliot.common.jsontext import Json
from foliot_sdk import Client


class HistoryTail:
    """Gives each event once, and reads only the last page again."""

    def __init__(self, run: Json) -> None:
        self._address = path("apps", run["appId"], "runs", run["id"], "history")
        self._cursor: str | None = None
        self._last_number = -1

    def new_events(self, client: Client) -> Iterator[Json]:
        while True:
            query = given(limit=LARGEST_PAGE, cursor=self._cursor)
            page = client.request("GET", self._address, query=query)
            for event in page["items"]:
                if event["number"] > self._last_number:
                    self._last_number = event["number"]
                    yield event
            if page["nextCursor"] is None:
                return
            self._cursor = page["nextCursor"]


def subject(event: Json) -> str:
    index = "" if event.get("index") is None else f"[{event['index']}]"
    call = f" {call_name(event['call'])}" if event.get("call") else ""
    return f"{event['step'] or 'run'}{index}{call}"


def happening(event: Json) -> Text:
    word, detail = _words(event)
    by_hand = event["actor"] and event["type"] != "run_started"
    reason = event.get("reason") if event["type"] != "step_waiting" else None
    parts = [detail, f"by {event['actor']}" if by_hand else None, reason and f"({reason})"]
    return line(terminal.status(word), *(f" {part}" for part in parts if part))


def event_line(event: Json) -> Text:
    when = text(times.local(event["at"], "%H:%M:%S"), "dim")
    return line(when, "  ", text(subject(event), "bold"), " ", happening(event))


def _words(event: Json) -> tuple[str, str | None]:
    match event["type"]:
        case "run_started" | "run_redriven" as kind if event.get("version"):
            return kind.removeprefix("run_"), f"on version {event['version']}"
        case "attempt_started":
            return "running", f"attempt {event['attempt']}"
        case "attempt_handed_back":
            return "handed back", None
        case "attempt_failed" | "call_attempt_failed":
            again = event.get("retryAt") and times.between(event["at"], event["retryAt"])
            after = f"in {times.duration(again)} " if again else ""
            return "retrying", f"{after}after {failure(event['error'])}"
        case "attempt_interrupted" if event.get("error"):
            return "interrupted", f"by {failure(event['error'])}"
        case "step_failed" | "run_failed" | "call_failed":
            return "failed", f"with {failure(event['error'])}"
        case "step_waiting" | "call_waiting" if event.get("signals"):
            return "waiting", f"for the signal {' or '.join(event['signals'])}"
        case "step_waiting" | "call_waiting" if event.get("runId"):
            return "waiting", f"for the child run {event['runId']}"
        case "step_waiting" | "call_waiting" if event.get("until"):
            return "waiting", f"until {times.local(event['until'])}"
        case "call_completed" if event["kind"] == "links":
            return "got", "its links"
        case "undo_started":
            return "undoing", UNDOING[event["cause"]]
        case "signals_dropped":
            return "dropped", f"the stored signal {', '.join(event['signals'])}"
        case "items_listed":
            return "has", terminal.counted(event["total"], "item")
        case "signal_received":
            return "signalled", event["signal"]
        case "state_edited":
            return "state edited", brief(event["patch"])
        case kind:
            return kind.partition("_")[2].replace("_", " "), None

"""A line for each delivery and each step as they happen, among what the processes print."""

from collections import deque
from collections.abc import Iterator
from itertools import chain, islice, takewhile

from rich.text import Text

from foliot.cli import terminal, times
from foliot.cli.client.api import LARGEST_PAGE, path
from foliot.cli.client.runs.finding import short_id
from foliot.cli.client.runs.history import HistoryTail, happening, subject
from foliot.cli.terminal import brief, line, text
from foliot.common.clock import SECOND, format_time, system_clock
from foliot.common.jsontext import Json
from foliot_sdk import Client, NotFound

# A change is stamped a little before it is committed.
_OVERLAP = 2 * SECOND

Entry = tuple[str, Text]


def _entry(at: str, source: str, *words: terminal.Cell) -> Text:
    return line(text(f"{times.local(at, '%H:%M:%S')}  {source:8}  ", "dim"), *words)


class Feed:
    def __init__(self, app: str) -> None:
        self._app = app
        self._asked_at = system_clock()
        self._began = format_time(self._asked_at)
        self._last_delivery: str | None = None
        self._runs: dict[str, tuple[Json, HistoryTail]] = {}
        self._unshown: deque[Entry] = deque()

    def add(self, source: str, words: str, style: str = "") -> None:
        """From any thread."""
        now = format_time(system_clock())
        self._unshown.extend((now, _entry(now, source, text(w, style))) for w in words.split("\n"))

    def fetch(self, client: Client) -> None:
        asked_at = system_clock()
        runs = self._recent_runs(client)
        self._unshown.extend(self._deliveries(client))
        for run in runs:
            self._unshown.extend(list(self._events(client, run)))
        self._asked_at = asked_at

    def show(self) -> None:
        if entries := [self._unshown.popleft() for _ in range(len(self._unshown))]:
            # A delivery and the start of its run share a time, and keep their order.
            terminal.show(*(words for _, words in sorted(entries, key=lambda entry: entry[0])))

    def _recent_runs(self, client: Client) -> list[Json]:
        address, since = path("apps", self._app, "runs"), format_time(self._asked_at - _OVERLAP)
        running = client.pages(address, {"status": "running", "limit": LARGEST_PAGE})
        ended = client.pages(address, {"endedAfter": since, "limit": LARGEST_PAGE})
        return list(
            {run["id"]: run for run in chain(islice(running, LARGEST_PAGE), ended)}.values()
        )

    def _deliveries(self, client: Client) -> list[Entry]:
        def is_new(delivery: Json) -> bool:
            return bool(delivery["id"] != self._last_delivery and delivery["at"] >= self._began)

        new = list(takewhile(is_new, client.pages(path("apps", self._app, "deliveries"))))
        if new:
            self._last_delivery = new[0]["id"]
        return [(delivery["at"], _delivery_line(delivery)) for delivery in reversed(new)]

    def _events(self, client: Client, run: Json) -> Iterator[Entry]:
        before, tail = self._runs.get(run["id"]) or (None, HistoryTail(run))
        if run == before:
            return
        try:
            events = list(tail.new_events(client))
            # Read again, for the outputs of steps that completed meanwhile.
            latest = client.request("GET", path("apps", self._app, "runs", run["id"]))
        except NotFound:
            return
        self._runs[run["id"]] = run, tail
        for event in events:
            if event["type"] != "attempt_started" and event["at"] >= self._began:
                yield event["at"], _event_line(latest, event)


def _delivery_line(delivery: Json) -> Text:
    why = f" ({delivery['reason']})" if delivery["reason"] else ""
    workflow, outcome = text(delivery["workflow"], "bold"), terminal.status(delivery["outcome"])
    return _entry(delivery["at"], "delivery", workflow, " ", outcome, why)


def _event_line(run: Json, event: Json) -> Text:
    name = text(subject(event) if event["step"] else run["workflow"], "bold")
    shown, instead = None, ""
    if event["type"] == "run_started":
        shown = run["params"]
    elif event["type"] == "step_completed" and event.get("index") is None:
        step = run["steps"].get(event["step"], {})
        shown = step.get("output")
        if step.get("outputOmitted"):
            instead = " (output left out)"
    value = text(instead if shown is None else f" {brief(shown, 120)}", "dim")
    return _entry(event["at"], short_id(run["id"]), name, " ", happening(event), value)

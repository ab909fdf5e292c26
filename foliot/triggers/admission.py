"""From a verified event to a run: filter, duplicate checks, parameters. One transaction."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from foliot import jsontext
from foliot.clock import MINUTE
from foliot.engine.catalog import Version
from foliot.engine.core import Engine, NewRun, prepare_run
from foliot.errors import Invalid
from foliot.jsontext import Json
from foliot.store import dedup
from foliot.store.records import RunRecord
from foliot.store.transaction import Transaction
from foliot.store.writer import UNORDERED, LockOrder, by_key
from foliot.workflows.model import Dedup, Trigger
from foliot.workflows.paths import MISSING

TRIGGER_ACTOR = "trigger:webhook"

Outcome = Literal["accepted", "ignored", "deduplicated", "rejected", "forbidden"]


@dataclass(frozen=True, slots=True)
class Verdict:
    """What became of a delivery: the sender's reply, and the reason for those who operate it."""

    outcome: Outcome
    status: int
    reply: dict[str, Json]
    reason: str | None = None
    run_uuid: str | None = None


def rejection(status: int, code: str, reason: str, /, **more: Json) -> Verdict:
    return Verdict("rejected", status, {"error": code, **more}, reason)


@dataclass(frozen=True, slots=True)
class Candidate:
    """An event that passed the filter. Only the database can say what becomes of it."""

    run: NewRun | Invalid
    window: str | None = None
    window_length: int = 0

    @property
    def order(self) -> LockOrder:
        return by_key(self.window) if self.window else UNORDERED


def examine(
    version: Version, trigger: Trigger, body: Json, headers: Mapping[str, str], actor: str
) -> Verdict | Candidate:
    root = {"body": body, "headers": headers}
    for condition in trigger.filter:
        if not condition.holds(root):
            return Verdict("ignored", 200, {"status": "ignored"}, condition.explain(root))
    event_id = _event_id(trigger.dedup, root)
    if trigger.dedup and event_id is None and trigger.dedup.on_missing_id == "reject":
        reason = f"{trigger.dedup.id_from.text} is not a non-empty string or an integer"
        return rejection(400, "dedup_id_unresolvable", reason, status="rejected")
    found = ((name, path.resolve(root)) for name, path in trigger.params_map.items())
    params = {name: value for name, value in found if value is not MISSING}
    run: NewRun | Invalid
    try:
        run = prepare_run(version, params, event_id, actor)
    except Invalid as problem:
        run = problem
    if trigger.dedup is None or event_id is None:
        return Candidate(run)
    window = dedup.window_id(version.app_id, version.workflow.id, event_id)
    return Candidate(run, window, trigger.dedup.ttl_minutes * MINUTE)


def admit(engine: Engine, tx: Transaction, candidate: Candidate) -> Verdict:
    new, window = candidate.run, candidate.window
    if isinstance(new, Invalid):
        if window and dedup.is_open(tx, window):
            return _SEEN_LATELY
        return rejection(400, "params_invalid", new.message, message=new.message, status="rejected")
    if window and not dedup.open_window(tx, window, candidate.window_length):
        return _SEEN_LATELY
    run, is_new = engine.start(tx, new)
    if run.status == "failed" and run.failure and run.failure.error_class == "spawn_failed":
        # With no window, each retry reaches the run and learns that it still has not started.
        if window:
            dedup.close_window(tx, window)
        reply = {"error": "spawn_failed", "run_id": run.uuid, "status": "failed"}
        return Verdict("rejected", 500, reply, run.failure.message, run.uuid)
    if is_new:
        return Verdict("accepted", 202, {"run_id": run.uuid, "status": "accepted"}, None, run.uuid)
    return _duplicate_of(run, new)


_SEEN_LATELY = Verdict(
    "deduplicated", 200, {"status": "deduplicated"}, "the event ID was seen within ttl_minutes"
)


def _event_id(rule: Dedup | None, root: dict[str, Json]) -> str | None:
    value = rule.id_from.resolve(root) if rule else None
    return str(value) if type(value) in (str, int) and value != "" else None


def _duplicate_of(run: RunRecord, new: NewRun) -> Verdict:
    phase = "abandoned" if run.status == "cancelled" else run.status
    reply: dict[str, Json] = {"status": "deduplicated", "run_id": run.uuid, "run_phase": phase}
    reason = "a run has this event ID"
    if not jsontext.same(jsontext.load(run.params), jsontext.load(new.params)):
        reply["params_differ"] = True
        reason += ", with other parameters"
    return Verdict("deduplicated", 200, reply, reason, run.uuid)

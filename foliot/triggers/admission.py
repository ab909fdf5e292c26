"""From a verified event to a run: filter, duplicate checks, parameters. One transaction."""

from dataclasses import dataclass
from typing import Literal

from foliot.common import jsontext
from foliot.common.clock import MINUTE
from foliot.common.jsontext import Json
from foliot.engine.catalog import Version
from foliot.engine.core import Engine, NewRun, prepare_run
from foliot.errors import Invalid
from foliot.store.db.transaction import Transaction
from foliot.store.db.writer import UNORDERED, LockOrder, by_key
from foliot.store.runs import runs
from foliot.store.runs.records import RunRecord
from foliot.store.triggers import dedup
from foliot.web.wire import MAX_HEADER_BYTES
from foliot.workflows.model.display import one_line
from foliot.workflows.model.paths import MISSING
from foliot.workflows.model.trigger import Dedup, Trigger

TRIGGER_ACTOR = "trigger:webhook"

_PARAMS_ALLOWANCE = 16 * 1024**2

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
    identity: tuple[str, str, str] | None = None
    """The app, the workflow and the event ID."""
    window: str | None = None
    window_length: int = 0

    @property
    def order(self) -> LockOrder:
        return by_key(self.window) if self.window else UNORDERED


def examine(
    version: Version, trigger: Trigger, root: dict[str, Json], body_bytes: int, actor: str
) -> Verdict | Candidate:
    """`root` holds the `body` and the `headers`."""
    for condition in trigger.filter:
        if not condition.holds(root):
            return Verdict("ignored", 200, {"status": "ignored"}, condition.explain(root))
    try:
        event_id = _event_id(trigger.dedup, root)
    except jsontext.InvalidJson as error:
        reason = f"the event ID cannot be stored: {error}"
        return rejection(400, "dedup_id_unresolvable", reason, message=reason, status="rejected")
    if trigger.dedup and event_id is None and trigger.dedup.on_missing_id == "reject":
        reason = f"{trigger.dedup.id_from.text} is not a non-empty string or an integer"
        return rejection(400, "dedup_id_unresolvable", reason, status="rejected")
    run: NewRun | Invalid
    try:
        params, text = _mapped_params(version, trigger, root, body_bytes + MAX_HEADER_BYTES)
        run = prepare_run(version, params, event_id, actor, text)
    except Invalid as problem:
        run = problem
    if trigger.dedup is None or event_id is None:
        return Candidate(run)
    identity = version.app_id, version.workflow.id, event_id
    return Candidate(run, identity, dedup.window_id(*identity), trigger.dedup.ttl_minutes * MINUTE)


def admit(engine: Engine, tx: Transaction, candidate: Candidate) -> Verdict:
    new, window = candidate.run, candidate.window
    if isinstance(new, Invalid):
        if window and dedup.is_open(tx, window):
            return _seen_lately(tx, candidate)
        holder = candidate.identity and runs.with_idempotency_key(tx, *candidate.identity)
        if holder and (failed := _failed_start(holder)):
            return failed
        return rejection(400, "params_invalid", new.message, message=new.message, status="rejected")
    if window and not dedup.open_window(tx, window, candidate.window_length):
        return _seen_lately(tx, candidate)
    run, is_new = engine.start(tx, new)
    if failed := _failed_start(run):
        # With no window, each retry reaches the run and learns that it still has not started.
        if window:
            dedup.close_window(tx, window)
        return failed
    if is_new:
        return Verdict("accepted", 202, {"run_id": run.uuid, "status": "accepted"}, None, run.uuid)
    return _duplicate_of(run, runs.params_of(tx, run), new)


def _seen_lately(tx: Transaction, candidate: Candidate) -> Verdict:
    """The log names the run, so that a purge finds this copy. The reply does not."""
    holder = candidate.identity and runs.with_idempotency_key(tx, *candidate.identity)
    reason, run_uuid = "the event ID was seen within ttl_minutes", holder.uuid if holder else None
    return Verdict("deduplicated", 200, {"status": "deduplicated"}, reason, run_uuid)


def _mapped_params(
    version: Version, trigger: Trigger, root: dict[str, Json], request_bytes: int
) -> tuple[dict[str, Json], str]:
    """Also as JSON."""
    refusal = f"Invalid params for workflow '{version.workflow.id}'"
    room = _PARAMS_ALLOWANCE + request_bytes  # One large value can be mapped thousands of times.
    params, members = {}, []
    for name, path in trigger.params_map.items():
        if (value := path.resolve(root)) is MISSING:
            continue
        try:
            members.append(f"{jsontext.dump(name)}:{jsontext.dump_checked(value)}")
        except jsontext.InvalidJson as error:
            problem = f"/{one_line(name)}, from {one_line(path.text)}, cannot be stored: {error}"
            raise Invalid(f"{refusal}: {problem}", {}) from None
        room -= len(members[-1])
        if room < 0:
            problem = "params_map makes them over 16 MiB larger than the request"
            raise Invalid(f"{refusal}: {problem}", {})
        params[name] = value
    return params, f"{{{','.join(members)}}}"


def _event_id(rule: Dedup | None, root: dict[str, Json]) -> str | None:
    value = rule.id_from.resolve(root) if rule else None
    if isinstance(value, str | float):
        # Were such an ID to count as missing, every copy of its event might start a run.
        jsontext.dump_checked(value)
    return str(value) if type(value) in (str, int) and value != "" else None


def _failed_start(run: RunRecord) -> Verdict | None:
    if run.status != "failed" or not run.failure or run.failure.error_class != "spawn_failed":
        return None
    if run.failed_step is not None:  # The run did start. It is a child of it that could not.
        return None
    reply = {"error": "spawn_failed", "run_id": run.uuid, "status": "failed"}
    return Verdict("rejected", 500, reply, run.failure.message, run.uuid)


def _duplicate_of(run: RunRecord, params: str, new: NewRun) -> Verdict:
    phase = "abandoned" if run.status == "cancelled" else run.status
    reply: dict[str, Json] = {"status": "deduplicated", "run_id": run.uuid, "run_phase": phase}
    reason = "a run has this event ID"
    if params != new.params and not jsontext.same(*map(jsontext.load, (params, new.params))):
        reply["params_differ"] = True
        reason += ", with other parameters"
    return Verdict("deduplicated", 200, reply, reason, run.uuid)

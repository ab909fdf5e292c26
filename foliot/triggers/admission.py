"""From an event that passed the filter to a run: its parameters, and the duplicate checks."""

from msgspec import Struct

from foliot.common import jsontext
from foliot.common.clock import MINUTE
from foliot.common.jsontext import Json
from foliot.engine.catalog import Version
from foliot.engine.core import Engine, NewRun, prepare_run
from foliot.errors import Invalid
from foliot.store.db.transaction import Transaction
from foliot.store.runs import runs
from foliot.store.runs.records import RunRecord
from foliot.store.triggers import dedup
from foliot.triggers.verdicts import Verdict, duplicate, explained_rejection
from foliot.workflows.model.display import one_line
from foliot.workflows.model.paths import MISSING
from foliot.workflows.model.trigger import Trigger


class Candidate(Struct):
    """An event that passed the filter. Only the database can say what becomes of it."""

    run: NewRun | Invalid
    identity: tuple[str, str, str] | None = None
    """The app, the workflow and the event ID."""
    window: str | None = None
    window_length: int = 0


def prepare_start(
    version: Version,
    trigger: Trigger,
    root: dict[str, Json],
    event_id: str | None,
    actor: str,
    room: int,
) -> Candidate:
    """`room` is for the parameters, in bytes."""
    run: NewRun | Invalid
    try:
        params, text = _mapped_params(version, trigger, root, room)
        trace = root["headers"].get("traceparent")
        run = prepare_run(version, params, event_id, actor, text, traceparent=trace)
    except Invalid as problem:
        run = problem
    if trigger.dedup is None or event_id is None:
        return Candidate(run)
    identity = version.app_id, version.workflow.id, event_id
    return Candidate(run, identity, dedup.window_id(*identity), trigger.dedup.ttl_minutes * MINUTE)


def admit(engine: Engine, tx: Transaction, candidate: Candidate) -> Verdict:
    new, window = candidate.run, candidate.window
    if window and dedup.is_open(tx, window):
        return _seen_lately(tx, candidate)
    if isinstance(new, Invalid):
        holder = candidate.identity and runs.with_idempotency_key(tx, *candidate.identity)
        if holder and (failed := _failed_start(holder)):
            return failed
        return explained_rejection("params_invalid", new.message)
    run, is_new = engine.start(tx, new)
    if failed := _failed_start(run):
        # With no window, each retry reaches the run and learns that it still has not started.
        return failed
    if is_new:
        if window:
            dedup.open_for_new_run(tx, window, candidate.window_length)
        return Verdict("accepted", 202, {"run_id": run.uuid, "status": "accepted"}, None, run.uuid)
    if window and not dedup.open_window(tx, window, candidate.window_length):
        return _seen_lately(tx, candidate)
    return _duplicate_of(run, runs.params_of(tx, run), new)


def _seen_lately(tx: Transaction, candidate: Candidate) -> Verdict:
    """The log names the run, so that a purge finds this copy. The reply does not."""
    holder = candidate.identity and runs.with_idempotency_key(tx, *candidate.identity)
    return duplicate("the event ID was seen within ttl_minutes", holder.uuid if holder else None)


def _mapped_params(
    version: Version, trigger: Trigger, root: dict[str, Json], room: int
) -> tuple[dict[str, Json], str]:
    """Also as JSON."""
    refusal = f"Invalid params for workflow '{version.workflow.id}'"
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

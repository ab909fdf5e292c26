"""Giving a follow-up's signal or cancel to runs, as a person would."""

import uuid
from collections.abc import Sequence

from foliot.common import jsontext
from foliot.engine import signals, topics
from foliot.engine.control import Control
from foliot.engine.core import Engine
from foliot.engine.repairs.intervention import Intervention
from foliot.errors import RequestError
from foliot.store.db.transaction import Transaction
from foliot.store.runs import bulk_jobs
from foliot.store.runs.records import RunRecord
from foliot.store.triggers.kept import Action

_MAX_PAYLOAD_BYTES_AT_ONCE = 4 * 1024**2


def describe(action: Action) -> str:
    return f"signal '{action.signal}'" if action.signal else "cancel"


def reach_all(
    engine: Engine,
    tx: Transaction,
    app_id: str,
    action: Action,
    run_uuids: Sequence[str],
    most: int,
) -> tuple[str | None, list[str]]:
    """Acts on the first `most`. Returns the bulk job for the rest, and why any was skipped."""
    most = min(most, _MAX_PAYLOAD_BYTES_AT_ONCE // len(action.payload))
    refusals = []
    for run_uuid in run_uuids[:most]:
        try:
            refusal = reach(engine, tx, action, engine.lock(tx, app_id, run_uuid))
        except RequestError as purged:
            refusal = purged.message
        refusals += [refusal] if refusal else []
    rest = run_uuids[most:]
    return _bulk_job(tx, app_id, action, rest) if rest else None, refusals


def reach(engine: Engine, tx: Transaction, action: Action, record: RunRecord) -> str | None:
    """Act on a locked run. Returns the reason if it cannot take this."""
    by = Intervention(action.actor, _reason(action), delivery=action.entry_id)
    try:
        with tx.savepoint():
            if action.signal is None:
                Control(engine, tx, by).cancel(record)
            else:
                # The payload stays text, since parsing it for each run would hold up the writer.
                with engine.editing(tx, record) as run:
                    signals.give(tx, run, by, action.signal, action.payload, action.idempotency_key)
    except RequestError as refusal:
        return refusal.message
    return None


def _reason(action: Action) -> str:
    return f"follow-up by delivery {action.entry_id}"


def _bulk_job(tx: Transaction, app_id: str, action: Action, run_uuids: Sequence[str]) -> str:
    arguments = shown = "{}"
    if action.signal:
        shown = f'{{"name":{jsontext.dump(action.signal)},"payload":{action.payload}}}'
        arguments = f'{shown[:-1]},"idempotency_key":{jsontext.dump(action.idempotency_key)}}}'
    request = {
        "caller": jsontext.dump({"delivery": action.entry_id}),
        "arguments": arguments,
        "as_sent": f'{{"args":{shown},"filter":null}}',
    }
    job_id = str(uuid.uuid4())
    bulk_jobs.add(
        tx,
        bulk_jobs.chunked(run_uuids),
        request,
        uuid=job_id,
        app=app_id,
        action="signal" if action.signal else "cancel",
        actor=action.actor,
        reason=_reason(action),
        total=len(run_uuids),
        dry_run=False,
    )
    tx.announce(topics.BULK_JOBS)
    return job_id

"""`signal` steps: passing a signal on to the run that has a key."""

from foliot.common import jsonparts
from foliot.common.logs import quoted
from foliot.engine import signals
from foliot.engine.core import Engine
from foliot.engine.repairs.intervention import Intervention
from foliot.engine.rules import attempts, steps
from foliot.engine.rules.attempts import Completed, Failed
from foliot.engine.run.kind import Kind
from foliot.engine.run.run import Run
from foliot.engine.values import scope
from foliot.engine.values.payloads import TooLarge
from foliot.errors import RequestError
from foliot.store.db.transaction import Transaction
from foliot.store.runs import runs
from foliot.store.runs.records import Failure, StepRecord, TaskRecord
from foliot.workflows.kinds.signal import SendSignal
from foliot.workflows.model.paths import MISSING


class SignalKind(Kind):
    has_attempts = True

    def begin(self, run: Run, step: StepRecord, due_at: int) -> None:
        # Sending locks a second run, which is left to a transaction of its own.
        steps.wait(run, step, TaskRecord("waiting", due_at))

    def when_due(self, engine: Engine, tx: Transaction, run: Run, step: StepRecord) -> None:
        try:
            result = _send(engine, tx, run, step)
        except TooLarge as error:
            result = Failed(Failure("invalid_input", str(error)), retryable=False)
        if result is None:
            steps.try_again_soon(run, step)
        else:
            attempts.start(run, step, attempts.new_token(), None)
            attempts.record(run, step, result)


def _send(engine: Engine, tx: Transaction, run: Run, step: StepRecord) -> Completed | Failed | None:
    """None if another process has the target locked."""
    spec = run.spec(step).block_as(SendSignal)
    values = scope.Scope(run)
    key = scope.as_key(values.scalar(spec.key))
    if key is None:
        problem = f"{spec.key.text} must be text or a number, to find a run by"
        return Failed(Failure("invalid_input", problem), retryable=False)
    target_id = runs.newest_with_key(tx, run.record.app_id, spec.workflow, key)
    if target_id is None:
        return Failed(
            Failure("run_not_found", f"no run of '{spec.workflow}' has the key {quoted(key)}")
        )
    payload = values.part(spec.payload) if spec.payload else MISSING
    text = "null" if payload is MISSING else jsonparts.text_of(payload)
    by = Intervention(f"run:{run.record.uuid}")
    target = run.record if target_id == run.record.id else runs.lock(tx, target_id, wait=False)
    if target is None:
        return None
    try:
        if target is run.record:
            signals.give(tx, run, by, spec.name, text)
        else:
            with engine.editing(tx, target) as other:
                signals.give(tx, other, by, spec.name, text)
    except RequestError as refusal:
        return Failed(
            Failure("signal_rejected", f"run {target.uuid}: {refusal.message}"), retryable=False
        )
    return Completed({"runId": target.uuid})

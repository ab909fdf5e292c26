"""Runs and their history as people see them, with the reason for every wait."""

from foliot import jsontext
from foliot.clock import MINUTE, format_optional_time, format_time
from foliot.engine import replan, transitions
from foliot.engine.catalog import Catalog
from foliot.engine.run import Run
from foliot.engine.steps import describe
from foliot.engine.storage import StoredRun
from foliot.jsontext import Json
from foliot.store import steps
from foliot.store.models.runs import Event
from foliot.store.records import RunRecord, StepRecord
from foliot.store.run_search import STUCK_AFTER_FAILURES, STUCK_AFTER_MINUTES
from foliot.store.transaction import Transaction


def run_view(tx: Transaction, catalog: Catalog, record: RunRecord) -> dict[str, Json]:
    return sized_run_view(tx, catalog, record)[0]


def sized_run_view(
    tx: Transaction, catalog: Catalog, record: RunRecord
) -> tuple[dict[str, Json], int]:
    """Also returns about how many characters of JSON it makes."""
    version = catalog.version(tx, record.version_id)
    run = StoredRun(tx, record, version.workflow).run
    everything = run.all_steps()
    outputs = steps.load_outputs(tx, record.id) if any(s.has_output for s in everything) else {}
    failure = record.failure if record.status == "failed" else None
    view = {
        "id": record.uuid,
        "appId": record.app_id,
        "workflow": record.workflow,
        "version": version.number,
        "status": record.status,
        "stuck": any(_is_stuck(run, step) for step in everything),
        "key": record.key,
        "idempotencyKey": record.idempotency_key,
        "params": jsontext.load(record.params),
        "state": jsontext.load(record.state),
        "stateVersion": record.state_version,
        "createdAt": format_time(record.created_at),
        "endedAt": format_optional_time(record.ended_at),
        "error": describe(failure) | {"step": record.failed_step} if failure else None,
        "actions": transitions.actions_for(record.status),
        "steps": {step.name: step_view(run, step, outputs.get(step.name)) for step in everything},
    }
    payloads = len(record.params) + len(record.state) + sum(map(len, outputs.values()))
    return view, payloads + 250 * len(everything)


def step_view(run: Run, step: StepRecord, output: str | None) -> dict[str, Json]:
    return {
        "status": step.status,
        "attempts": step.attempts,
        "output": None if output is None else jsontext.load(output),
        "error": describe(step.failure) if step.failure else None,
        "waiting": _waiting(run, step),
        "skipped": (
            {"cause": step.skip_cause, "reason": step.skip_reason} if step.skip_cause else None
        ),
        "startedAt": format_optional_time(step.started_at),
        "endedAt": format_optional_time(step.ended_at),
    }


def event_view(event: Event) -> dict[str, Json]:
    return {
        "number": event.number,
        "at": format_time(event.at),
        "type": event.type,
        "step": event.step,
        "actor": event.actor,
        **(jsontext.load(event.detail) if event.detail else {}),
    }


def _waiting(run: Run, step: StepRecord) -> dict[str, Json] | None:
    if step.status == "pending":
        return {"reason": "dependencies", "until": None, "on": replan.open_dependencies(run, step)}
    task = step.task
    if step.status != "waiting" or task is None:
        return None
    due = format_optional_time(task.due_at)
    if task.queue == "signal":
        return {"reason": "signal", "until": due, "signals": list(task.signals)}
    if task.queue == "sleep":
        return {"reason": "sleep", "until": due}
    if task.paused:
        return {"reason": "paused", "until": None}
    if step.attempts and task.due_at is not None and task.due_at > run.now:
        return {"reason": "retry", "until": due}
    return {"reason": "worker" if task.queue == "pull" else "queued", "until": None, "since": due}


def _is_stuck(run: Run, step: StepRecord) -> bool:
    task = step.task
    if task is None:
        return False
    overdue = task.due_at is not None and task.due_at <= run.now - STUCK_AFTER_MINUTES * MINUTE
    return step.failures >= STUCK_AFTER_FAILURES or overdue

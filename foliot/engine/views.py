"""Runs and their history as people see them, with the reason for every wait.

Stored values stay text, so a view is written out with `jsonparts.encode`.
"""

import heapq
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from foliot.common import jsonparts
from foliot.common.clock import MINUTE, format_optional_time, format_time
from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.engine.calls import views as calls
from foliot.engine.catalog import Catalog
from foliot.engine.rules import counting
from foliot.engine.rules.attempts import OWN_FAULT
from foliot.engine.rules.steps import describe, wait_id
from foliot.engine.run import transitions
from foliot.engine.run.run import Run
from foliot.engine.run.saving import StoredRun, deadline_of
from foliot.engine.run.transitions import OPEN_STEP
from foliot.errors import Invalid, NotFound
from foliot.store.db.transaction import Transaction
from foliot.store.flow import limits
from foliot.store.models.runs import Event
from foliot.store.runs import items, labels, steps
from foliot.store.runs.records import STUCK_AFTER_FAILURES, WHOLE_STEP, RunRecord, StepRecord
from foliot.store.search.run_search import STUCK_AFTER_MINUTES

MAX_VALUE_BYTES = 20 * 1024 * 1024
"""For the parameters, state and outputs of one view. Past it, the largest outputs are omitted."""

_BYTES_OF_A_STEP = 250


def run_view(tx: Transaction, catalog: Catalog, record: RunRecord) -> dict[str, Json]:
    return sized_run_view(tx, catalog, record)[0]


def sized_run_view(
    tx: Transaction, catalog: Catalog, record: RunRecord
) -> tuple[dict[str, Json], int]:
    """Also returns about how many bytes of JSON it makes."""
    version = catalog.version(tx, record.version_id)
    run = StoredRun(tx, catalog, record).run
    everything = run.all_steps()
    params, state = jsonparts.part_of(run.params), jsonparts.part_of(run.state)
    has_output = record.status == "completed" and run.workflow.output is not None
    output = jsonparts.part_of((has_output and steps.load_run_output(tx, record.id)) or "null")
    size, shown = len(params) + len(state) + len(output), []
    for step in sorted(everything, key=lambda step: step.output_bytes):
        if 0 < step.output_bytes <= MAX_VALUE_BYTES - size:
            shown.append(step.name)
            size += step.output_bytes
    outputs = steps.load_outputs(tx, record.id, shown)
    open_items = {
        step.name: steps.load_items(tx, record.id, step.name, only_open=True)
        for step in everything
        if step.item_counts and step.item_counts.open
    }
    parent = record.parent
    # A run that was just started has labels only if this version has, which spares a read. An
    # older one may have been moved here from a version that had them.
    may_have_labels = version.workflow.labels or record.created_at < tx.now
    view = {
        "id": record.uuid,
        "appId": record.app_id,
        "workflow": record.workflow,
        "version": version.number,
        "status": record.status,
        "stuck": any(_is_stuck(run, step) for step in chain(everything, *open_items.values())),
        "key": record.key,
        "labels": labels.of_run(tx, record.id) if may_have_labels else {},
        "idempotencyKey": record.idempotency_key,
        "params": params,
        "state": state,
        "stateVersion": record.state_version,
        "createdAt": format_time(record.created_at),
        "endedAt": format_optional_time(record.ended_at),
        "scheduledAt": format_optional_time(record.scheduled_at),
        "traceparent": record.traceparent,
        "deadline": format_optional_time(deadline_of(record, run.workflow)),
        "output": output,
        "undoing": {"cause": record.undoing} if record.undoing and not record.ended_at else None,
        "storedSignals": _stored_signals(run),
        "error": _run_error(run),
        "actions": [
            action
            for action in transitions.actions_for(record.status)
            if not (record.undoing and action == "rewind")
        ],
        "parent": parent
        and {
            "runId": parent.run_uuid,
            "step": parent.step,
            "index": None if parent.item == WHOLE_STEP else parent.item,
        },
        "steps": {
            step.name: {"kind": run.spec(step).kind}
            | _step_view(tx, run, step, outputs.pop(step.name, None))
            | _items_summary(tx, run, step, open_items.get(step.name, []))
            for step in everything
        },
    }
    rows_read = len(everything) + sum(map(len, open_items.values()))
    return view, size + _BYTES_OF_A_STEP * rows_read


def _run_error(run: Run) -> dict[str, Json] | None:
    record = run.record
    if record.status != "failed" or record.failure is None:
        return None
    name = record.failed_step
    of_step = run.step(name).failure if name in run.workflow.steps and name else None
    return describe(replace(record.failure, call=of_step.call if of_step else None)) | {
        "step": name
    }


def _stored_signals(run: Run) -> list[Json]:
    if not any(spec.signals for spec in run.workflow.steps.values()):
        return []
    return [
        {"name": signal.name, "at": format_time(signal.at), "actor": signal.actor}
        for signal in run.source.stored_signals()
    ]


def call_views(
    tx: Transaction,
    catalog: Catalog,
    record: RunRecord,
    name: str,
    index: int | None,
    *,
    after: int,
    limit: int,
) -> Iterator[tuple[dict[str, Json], int]]:
    run = StoredRun(tx, catalog, record).run
    whole = _named_step(run, name)
    if run.spec(whole).for_each and index is None:
        raise Invalid.field("index", f"is needed, since each item of '{name}' has its own calls")
    if index is not None and index >= (whole.item_counts.total if whole.item_counts else 0):
        raise NotFound(f"Step '{name}' has no item {index}.", code="item_not_found")
    return calls.for_people(run, whole if index is None else run.step(name, index), after, limit)


def output_view(tx: Transaction, catalog: Catalog, record: RunRecord, name: str) -> Json:
    run = StoredRun(tx, catalog, record).run
    return {"output": jsonparts.part_of(run.output(_named_step(run, name)))}


def _named_step(run: Run, name: str) -> StepRecord:
    if name not in run.workflow.steps:
        raise NotFound(f"The run has no step {quoted(name)}.", code="step_not_found")
    return run.step(name)


def item_views(
    tx: Transaction,
    catalog: Catalog,
    record: RunRecord,
    name: str,
    status: str | None,
    *,
    after: int,
    limit: int,
) -> Iterator[tuple[dict[str, Json], int]]:
    """Each with about how many bytes of JSON it makes."""
    run = StoredRun(tx, catalog, record).run
    whole = _named_step(run, name)
    if whole.item_counts is None:
        return
    unopened_status = "pending" if whole.status in OPEN_STEP else "cancelled"
    unopened = whole.item_counts.unopened(after) if status in (None, unopened_status) else ()
    opened = items.opened_after(tx, record.id, name, status, after, limit)
    for index in islice(heapq.merge(opened, unopened), limit):
        item = run.step(name, index)
        if item.status == "pending" and unopened_status == "cancelled":
            item.status = "cancelled"
        view = _step_view(tx, run, item, run.output(item))
        value = jsonparts.part_of(run.input(name, index))
        yield {"index": index, "item": value, **view}, len(value) + item.output_bytes


def _items_summary(
    tx: Transaction, run: Run, step: StepRecord, open_items: list[StepRecord]
) -> dict[str, Json]:
    """A `for_each` step runs while any item does, and otherwise waits as its first item does."""
    counts = step.item_counts
    if counts is None:
        return {"items": None}
    shown = {
        "total": counts.total,
        "pending": counts.pending,
        "open": counts.open,
        "failed": counts.failed,
    }
    if any(item.status == "running" for item in open_items):
        return {"items": shown, "status": "running"}
    return {"items": shown} | ({"waiting": _waiting(tx, run, open_items[0])} if open_items else {})


def _step_view(tx: Transaction, run: Run, step: StepRecord, output: str | None) -> dict[str, Json]:
    waiting = _waiting(tx, run, step)
    failure = OWN_FAULT if step.task and step.task.faults else step.failure
    status = "waiting" if waiting and waiting["reason"] == "concurrency" else step.status
    counts = step.call_counts
    return {
        "status": "skipped" if step.stays_skipped else status,
        "undone": step.undone,
        "calls": {"total": counts.total, "open": counts.open} if counts else None,
        "attempts": step.attempts,
        "output": None if output is None else jsonparts.part_of(output),
        "outputOmitted": output is None and step.output_bytes > 0,
        "error": describe(failure) if failure else None,
        "waiting": waiting,
        "childRunId": step.child,
        "skipped": (
            {"cause": step.skip_cause, "reason": step.skip_reason} if step.skip_cause else None
        ),
        "startedAt": format_optional_time(step.started_at),
        "endedAt": format_optional_time(step.ended_at),
    }


def event_view(event: Event) -> dict[str, Json]:
    detail: Json = jsonparts.split(jsonparts.part_of(event.detail)) if event.detail else {}
    return {
        "number": event.number,
        "at": format_time(event.at),
        "type": event.type,
        "step": event.step,
        "actor": event.actor,
        **detail,
    }


def _waiting(tx: Transaction, run: Run, step: StepRecord) -> dict[str, Json] | None:
    if step.stays_skipped or (run.spec(step).undoes and not run.record.undoing):
        return None
    if step.status == "pending":
        blockers = counting.open_dependencies(run, step) if step.item == WHOLE_STEP else []
        if run.spec(step).undoes and step.item == WHOLE_STEP:
            blockers = [
                each.name for each in run.work_steps() if each.status in OPEN_STEP
            ] or blockers
            if not blockers and run.record.open_steps == 0 and run.record.place != "waiting":
                return {"reason": "child", "until": None}
        if blockers:
            return {"reason": "dependencies", "until": None, "on": blockers}
        # Otherwise it is an item beyond max_parallel, or a large change has put it off.
        lacks_place = step.item == WHOLE_STEP and run.record.place == "waiting"
        return {"reason": "concurrency" if lacks_place else "queued", "until": None}
    task = step.task
    if step.status != "waiting" or task is None:
        return None
    due = format_optional_time(task.due_at)
    if (
        step.call_counts
        and task.phase == "waiting"
        and (of_call := calls.waiting_of_step(run, step))
    ):
        return of_call
    if task.reason:
        until = None if task.reason == "child" else due
        signals = {"signals": list(task.signals), "id": wait_id(step)} if task.signals else {}
        return {"reason": task.reason, "until": until, **signals}
    if task.paused:
        return {"reason": "paused", "until": None}
    if step.setbacks and task.due_at is not None and task.due_at > run.now:
        return {"reason": "retry", "until": due}
    if task.limit_id and not limits.state(tx, task.limit_id).is_open(tx.now):
        return {"reason": "limit", "until": None, "since": due}
    return {"reason": "worker" if task.phase == "pull" else "queued", "until": None, "since": due}


def _is_stuck(run: Run, step: StepRecord) -> bool:
    task = step.task
    if task is None:
        return False
    overdue = task.due_at is not None and task.due_at <= run.now - STUCK_AFTER_MINUTES * MINUTE
    return step.setbacks >= STUCK_AFTER_FAILURES or overdue

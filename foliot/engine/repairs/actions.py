"""Repairs in place. Each checks, changes the run, and returns the steps that will run."""

from dataclasses import dataclass

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.engine.catalog import Version
from foliot.engine.params_checks import Checks
from foliot.engine.repairs import replan, versions
from foliot.engine.run import flow, for_each, payloads, steps
from foliot.engine.run.run import Run
from foliot.engine.run.transitions import OPEN_STEP
from foliot.errors import Conflict, Invalid
from foliot.store.runs.records import StepRecord


@dataclass(frozen=True)
class Intervention:
    """Who is changing a run by hand, and why."""

    actor: str
    reason: str | None = None
    job: str | None = None
    """The bulk job that it is part of."""

    def note(self, run: Run, kind: str, step: StepRecord | None = None, **detail: Json) -> None:
        run.note(kind, step, self.actor, reason=self.reason, bulkJobId=self.job, **detail)


def cancel(run: Run, by: Intervention) -> list[str]:
    run.act("cancel")
    flow.cancel_open_steps(run)
    by.note(run, "run_cancelled")
    return []


def redrive(run: Run, by: Intervention, version: Version | None, checks: Checks) -> list[str]:
    if version is not None and version.id == run.record.version_id:
        version = None
    run.act("redrive")
    if version is not None:
        versions.check_fit(run, version, checks)
    affected = replan.reset_consequences(run, _reset_failed(run))
    if version is not None:
        affected = versions.switch(run, version, affected)
        # A failure that the old version allowed may be one that this version does not.
        affected |= replan.reset_consequences(run, _reset_failed(run))
    affected |= _hasten_retries(run)
    by.note(run, "run_redriven", version=version.number if version else None)
    return _go_on(run, affected)


def rewind(run: Run, by: Intervention, name: str) -> list[str]:
    target = _named_step(run, name)
    had_ended = run.record.status != "running"
    run.act("rewind")
    affected = replan.downstream(run.workflow, [name])
    for step in run.all_steps():
        if step.name in affected:
            replan.reset(run, step, as_new_task=True)
            if signals := run.spec(step).signals:
                run.source.drop_signals(signals)
    if had_ended:
        affected = replan.reset_consequences(run, affected | _reset_failed(run))
    by.note(run, "run_rewound", target)
    return _go_on(run, affected)


def skip(run: Run, by: Intervention, name: str, output: Json, index: int | None) -> list[str]:
    whole = _named_step(run, name)
    step = whole if index is None else _item(run, whole, index)
    try:
        output_text = payloads.checked_output(jsontext.dump(output))
    except payloads.TooLarge as error:
        raise Invalid.field("output", str(error)) from None
    unfinished = (*OPEN_STEP, "cancelled")
    blockers = [other.name for other in run.dependencies(whole) if other.status in unfinished]
    if blockers and whole.status in unfinished:
        raise Conflict(
            f"Cannot skip step '{name}': its dependency '{blockers[0]}' has not finished. "
            "Skip that first, or let it finish.",
            code="not_allowed",
        )
    had_ended = run.record.status != "running"
    run.move(step, "skip")
    run.act("skip")
    run.set_output(step, output_text)
    steps.abandon(run, step)
    step.failure = None
    step.skip_cause, step.skip_reason = "by_hand", by.reason or f"skipped by {by.actor}"
    step.ended_at = run.now
    by.note(run, "step_skipped", step)
    causes = _reset_failed(run) if had_ended else set()
    if step is whole or _outcome_changes(run, whole):
        causes.add(name)
    return _go_on(run, replan.reset_consequences(run, causes) | {name})


def edit_state(
    run: Run, by: Intervention, patch: dict[str, Json], expected_version: int | None
) -> list[str]:
    run.act("edit_state")
    record = run.record
    if expected_version not in (None, record.state_version):
        raise Conflict(
            f"The state is at version {record.state_version}, not {expected_version}. "
            "Read the run again, and repeat the edit if it still applies.",
            code="stale_state",
        )
    try:
        run.set_state(payloads.patched_state(run.state, jsontext.dump(patch)))
    except payloads.TooLarge as error:
        raise Invalid.field("patch", str(error)) from None
    by.note(run, "state_edited", patch=patch, stateVersion=record.state_version)
    return []


def _named_step(run: Run, name: str) -> StepRecord:
    if name not in run.workflow.steps:
        raise Invalid.field("step", f"this run's workflow has no step named {quoted(name)}")
    return run.step(name)


def _item(run: Run, whole: StepRecord, index: int) -> StepRecord:
    if run.spec(whole).for_each is None:
        raise Invalid.field("index", f"step '{whole.name}' has no items")
    if whole.item_counts is None or whole.status == "skipped":
        raise Conflict(
            f"Cannot skip an item of step '{whole.name}': it is {whole.status}, and has none open.",
            code="not_allowed",
        )
    if index >= whole.item_counts.total:
        raise Invalid.field("index", f"step '{whole.name}' has {whole.item_counts.total} items")
    return run.step(whole.name, index)


def _outcome_changes(run: Run, whole: StepRecord) -> bool:
    """One of its items was skipped. If the step had failed for that alone, it is reopened."""
    if whole.status != "failed" or whole.item_counts is None:
        return False
    for_each.recount(run, whole)
    if whole.item_counts.failed:
        whole.failure = for_each.sum_up_failures(run, whole)
    else:
        replan.reset(run, whole)
    return not whole.item_counts.failed


def _reset_failed(run: Run) -> set[str]:
    """Returns the steps that start afresh, or have items that do."""
    names = set()
    for step in run.all_steps():
        statuses = ["cancelled"] if run.spec(step).continue_on_error else ["cancelled", "failed"]
        items = [] if step.status == "skipped" else run.items(step)
        for part in (*items, step):
            if part.status in statuses:
                replan.reset(run, part)
                names.add(step.name)
    return names


def _hasten_retries(run: Run) -> set[str]:
    names = set()
    for step in run.all_steps():
        for part in (step, *run.items(step)):
            if part.status == "waiting" and part.failure and part.task and part.task.due_at:
                steps.enqueue(run, part, min(run.now, part.task.due_at))
                names.add(step.name)
    return names


def _go_on(run: Run, affected: set[str]) -> list[str]:
    if run.was_reopened:
        flow.queue_up(run)
    replan.recount(run)
    flow.advance(run)
    return replan.forecast(run, affected)

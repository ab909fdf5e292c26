"""Repairs in place. Each checks, changes the run, and returns the steps that will run."""

from dataclasses import dataclass

from foliot import jsontext
from foliot.engine import flow, payloads, replan, steps
from foliot.engine.catalog import Version
from foliot.engine.run import Run
from foliot.engine.transitions import OPEN_STEP
from foliot.errors import Conflict, Invalid
from foliot.jsontext import Json
from foliot.logs import quoted
from foliot.store.records import StepRecord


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


def redrive(run: Run, by: Intervention, version: Version | None = None) -> list[str]:
    if version is not None and version.id == run.record.version_id:
        version = None
    run.act("redrive")
    if version is not None:
        _check_fit(run, version)
    affected = replan.reset_consequences(run, _reset_failed(run))
    if version is not None:
        affected = _switch(run, version, affected)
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
            if wait := run.spec(step).wait:
                run.source.drop_signals(wait.signals)
    if had_ended:
        affected = replan.reset_consequences(run, affected | _reset_failed(run))
    by.note(run, "run_rewound", target)
    return _go_on(run, affected)


def skip(run: Run, by: Intervention, name: str, output: Json, index: int | None) -> list[str]:
    step = _named_step(run, name)
    if index is not None:
        raise Invalid.field("index", f"step '{name}' has no items")
    try:
        output_text = payloads.output_text(output)
    except payloads.TooLarge as error:
        raise Invalid.field("output", str(error)) from None
    unfinished = (*OPEN_STEP, "cancelled")
    blockers = [other.name for other in run.dependencies(step) if other.status in unfinished]
    if blockers and step.status in unfinished:
        raise Conflict(
            f"Cannot skip step '{name}': its dependency '{blockers[0]}' has not finished. "
            "Skip that first, or let it finish.",
            code="not_allowed",
        )
    had_ended = run.record.status != "running"
    run.move(step, "skip")
    run.act("skip")
    run.set_output(step, output_text)
    step.task = step.failure = None
    step.skip_cause, step.skip_reason = "by_hand", by.reason or f"skipped by {by.actor}"
    step.ended_at = run.now
    by.note(run, "step_skipped", step)
    causes = {name} | (_reset_failed(run) if had_ended else set())
    return _go_on(run, replan.reset_consequences(run, causes))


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
        record.state = payloads.patched_state(record.state, patch)
    except payloads.TooLarge as error:
        raise Invalid.field("patch", str(error)) from None
    record.state_version += 1
    by.note(run, "state_edited", patch=patch, stateVersion=record.state_version)
    return []


def _named_step(run: Run, name: str) -> StepRecord:
    if name not in run.workflow.steps:
        raise Invalid.field("step", f"this run's workflow has no step named {quoted(name)}")
    return run.step(name)


def _reset_failed(run: Run) -> set[str]:
    fresh = [
        step
        for step in run.all_steps()
        if step.status == "cancelled"
        or (step.status == "failed" and not run.spec(step).continue_on_error)
    ]
    for step in fresh:
        replan.reset(run, step)
    return {step.name for step in fresh}


def _hasten_retries(run: Run) -> set[str]:
    retrying = [step for step in run.all_steps() if step.status == "waiting" and step.attempts]
    for step in retrying:
        assert step.task is not None and step.task.due_at is not None
        steps.enqueue(run, step, min(run.now, step.task.due_at))
    return {step.name for step in retrying}


def _go_on(run: Run, affected: set[str]) -> list[str]:
    replan.recount(run)
    flow.advance(run)
    return replan.forecast(run, affected)


def _check_fit(run: Run, version: Version) -> None:
    new = version.workflow
    refusal = f"Cannot move the run to version {version.number}"
    for step in run.all_steps():
        in_flight = step.task is not None and step.task.queue not in ("push", "pull")
        successor = new.steps.get(step.name)
        if in_flight and (successor is None or successor.kind != run.spec(step).kind):
            change = "has no such step" if successor is None else "makes it another kind of step"
            raise Conflict(
                f"{refusal}: step '{step.name}' is in flight, and that version {change}. "
                "Let the step end, or cancel the run first.",
                code="version_mismatch",
            )
    if new.params_schema and (
        problem := new.params_schema.problem(jsontext.load(run.record.params))
    ):
        raise Conflict(
            f"{refusal}: its parameters do not fit ({problem}).", code="version_mismatch"
        )


def _switch(run: Run, version: Version, affected: set[str]) -> set[str]:
    old, new = run.workflow, version.workflow
    for step in run.all_steps():
        if step.name not in new.steps:
            run.remove(step)
    run.workflow, run.record.version_id = new, version.id
    affected = {name for name in new.steps if name in affected or name not in old.steps}
    for name in replan.in_order(new):
        step, before, after = run.step(name), old.steps.get(name), new.steps[name]
        if before is None or step.status not in ("waiting", "running"):
            continue
        redefined = (before.kind, before.sleep, before.wait) != (
            after.kind,
            after.sleep,
            after.wait,
        )
        if redefined or replan.open_dependencies(run, step):
            replan.reset(run, step)
            affected.add(name)
    return affected

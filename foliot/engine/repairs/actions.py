"""Cancel, redrive, rewind and editing the state. Each returns the steps that will run."""

from msgspec import structs

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.engine.catalog import Version
from foliot.engine.params_checks import Checks
from foliot.engine.repairs import calls, reopening, replan, targets, versions
from foliot.engine.repairs.intervention import Intervention
from foliot.engine.rules import ending, flow, steps
from foliot.engine.run import transitions
from foliot.engine.run.run import Run
from foliot.engine.run.transitions import OPEN_STEP
from foliot.engine.values import payloads
from foliot.errors import Conflict, Invalid


def cancel(run: Run, by: Intervention, *, undo: bool = True) -> list[str]:
    transitions.after_run_action(run.record.status, "cancel")
    if undo and run.record.undoing:
        return []
    ending.stop(run, "cancelled", by.actor, undoes=undo, **by.origin)
    flow.advance(run)
    return replan.forecast(run, set(run.workflow.undo_of.values()))


def redrive(run: Run, by: Intervention, version: Version | None, checks: Checks) -> list[str]:
    if version is not None and version.id == run.record.version_id:
        version = None
    run.act("redrive")
    if version is not None:
        versions.check_fit(run, version, checks)
    affected = reopening.redo_undone(run)
    affected = replan.reset_consequences(run, affected | reopening.reset_failed(run))
    if version is not None:
        affected = versions.switch(run, version, affected)
        if run.record.undoing:  # Work that this version adds is not begun now.
            steps.cancel_open(run, [step for step in run.work_steps() if step.status == "pending"])
        # A failure that the old version allowed may be one that this version does not.
        affected |= reopening.redo_undone(run)
        affected |= replan.reset_consequences(run, reopening.reset_failed(run))
    affected |= _hasten_retries(run)
    by.note(run, "run_redriven", version=version.number if version else None)
    return reopening.go_on(run, affected)


def rewind(
    run: Run, by: Intervention, name: str, index: int | None, call: calls.NamedCall | None
) -> list[str]:
    whole = targets.named_step(run, name)
    targets.refuse_while_undoing(run, "rewind the run")
    if undone := run.spec(whole).undoes:
        raise Invalid.field("step", f"'{name}' is an undo step. Rewind '{undone}' instead")
    target = whole if index is None else targets.item(run, whole, index, "rewind")
    first_dropped = calls.find(run, target, call) if call else None
    had_ended = run.record.status != "running"
    run.act("rewind")
    affected = replan.downstream(run.workflow, [name])
    # The calls of a task that was undone have been undone with it, so none can be kept.
    if first_dropped and not target.undone:
        replan.note_if_not_undone(run, [target])
        calls.drop_from(run, target, first_dropped.number)
        calls.restart_unfinished(run, target)
        target.task_id, target.stays_skipped = None, False
        replan.back_to_pending(run, target)
    elif target is not whole:
        replan.reset(run, target, as_new_task=True)
    if target is not whole and whole.status not in OPEN_STEP:
        replan.back_to_pending(run, whole)
    is_partial = target is not whole or (first_dropped and not target.undone)
    for step in run.work_steps():
        if step.name in affected and not (step is whole and is_partial):
            replan.reset(run, step, as_new_task=True)
            if signals := run.spec(step).signals:
                run.source.drop_signals(signals)
    if had_ended:
        affected = replan.reset_consequences(
            run, affected | reopening.reopen_the_rest(run, affected)
        )
    by.note(run, "run_rewound", target, call=call)
    return reopening.go_on(run, affected)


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
    run.source.release_kept_states()
    by.note(run, "state_edited", patch=patch, stateVersion=record.state_version)
    return []


def _hasten_retries(run: Run) -> set[str]:
    names = set()
    for step in run.all_steps():
        for part in (step, *run.items(step)):
            if part.status == "waiting" and part.failure and part.task and part.task.due_at:
                calls.hasten_retries(run, part)
                part.task = structs.replace(part.task, state_version=None)
                steps.enqueue(run, part, min(run.now, part.task.due_at or 0))
                names.add(step.name)
    return names

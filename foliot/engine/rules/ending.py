"""How a run ends: by itself, by a cancel or at its deadline, and after undoing if it must."""

from foliot.common import jsonparts, jsontext
from foliot.common.jsontext import Json
from foliot.engine.rules import steps, undo
from foliot.engine.run.run import Run
from foliot.engine.run.transitions import OPEN_STEP
from foliot.engine.values import payloads, scope
from foliot.store.runs.records import Failure, UndoCause
from foliot.workflows.model.paths import MISSING


def go_on(run: Run) -> bool:
    """None of the steps that the run waits for is open. Returns whether it has opened more."""
    record = run.record
    if record.undoing is None:
        if record.failure is None:
            _read_output(run)
        if record.failure is None:
            undo.skip_all(run, "the run completed")
            run.act("complete")
            run.note("run_completed")
            return False
        if not undo.is_needed(run):
            undo.skip_all(run, "there is nothing to undo")
            _end(run, "failed")
            return False
        undo.begin(run, "failed")
    statuses = {step.status for step in run.undo_steps()}
    if "waiting" not in statuses and "running" not in statuses and undo.waits_for_children(run):
        return False
    if not statuses.isdisjoint(OPEN_STEP):
        if record.place == "waiting":
            return False
        undo.open_undo_steps(run)
        return True
    cause = record.undoing
    assert cause is not None
    if not_undone := undo.failure(run):
        record.failure, record.failed_step = not_undone
        _end(run, "failed")
    else:
        record.undoing = None
        actor, detail = _who_cancelled(run) if cause == "cancelled" else (None, {})
        _end(run, cause, actor, **detail)
    return False


def stop(
    run: Run, cause: UndoCause, actor: str | None = None, *, undoes: bool = True, **detail: Json
) -> None:
    """Cancel the run, or end it at its deadline. While it is being undone, that changes nothing."""
    if undoes and run.record.undoing:
        return
    if undoes and undo.is_needed(run):
        undo.begin(run, cause, actor, **detail)
        return
    if undoes:
        undo.skip_all(run, "there is nothing to undo")
    elif not any(step.status == "failed" for step in run.undo_steps()):
        run.record.undoing = None
    steps.cancel_open(run, run.all_steps())
    run.record.open_steps, run.was_cut_short, run.undoes_children = 0, True, undoes
    _end(run, cause, actor, **detail)


def _end(run: Run, cause: UndoCause, actor: str | None = None, **detail: Json) -> None:
    record = run.record
    if cause == "cancelled":
        run.act("cancel")
        run.note("run_cancelled", actor=actor, **detail)
        return
    if cause == "timeout":
        seconds = run.workflow.timeout_seconds
        within = f"timeout_seconds ({seconds:g})" if seconds else "its deadline"
        record.failure = Failure("run_timeout", f"the run did not end within {within}")
        record.failed_step = None
    # The step that was to blame may have gone with a move to another version.
    record.failure = record.failure or Failure("undone", "the run failed, and was undone")
    run.act("fail")
    run.note("run_failed", error=steps.describe(record.failure) | {"step": record.failed_step})


def _who_cancelled(run: Run) -> tuple[str | None, dict[str, Json]]:
    began = next((event for event in run.events if event.type == "undo_started"), None)
    actor, detail = (
        (began.actor, jsontext.load(began.detail or "{}")) if began else run.source.who_cancelled()
    )
    return actor, {name: value for name, value in detail.items() if name != "cause"}


def _read_output(run: Run) -> None:
    if (path := run.workflow.output) is None:
        return
    try:
        part = scope.Scope(run).part(path)
        run.new_output = "null" if part is MISSING else jsonparts.text_of(part)
    except payloads.TooLarge as error:
        run.record.failure = Failure("invalid_input", f"output: {error}")

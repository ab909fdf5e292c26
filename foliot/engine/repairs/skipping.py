"""Skipping a step, some of its items, or one of its calls."""

from typing import Literal

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.engine.repairs import calls, reopening, replan, targets
from foliot.engine.repairs.intervention import Intervention
from foliot.engine.rules import for_each, steps
from foliot.engine.run.run import Run
from foliot.engine.run.transitions import OPEN_STEP
from foliot.engine.values import payloads
from foliot.errors import Conflict, Invalid
from foliot.store.runs.records import WHOLE_STEP, StepRecord


def skip(
    run: Run,
    by: Intervention,
    name: str,
    output: Json,
    index: int | list[int] | Literal["failed"] | None,
    call: calls.NamedCall | None,
) -> list[str]:
    whole = targets.named_step(run, name)
    parts = _parts_to_skip(run, whole, index)
    if call and len(parts) > 1:
        raise Invalid.field("index", "must be one item, since a call belongs to one")
    try:
        output_text = payloads.checked_output(jsontext.dump(output))
        size = len(parts) * len(output_text.encode())
        payloads.require_within(size, payloads.MAX_ITEM_OUTPUT_BYTES, "for all these items it is")
    except payloads.TooLarge as error:
        raise Invalid.field("output", str(error)) from None
    _require_skippable(run, whole, is_in_flight=all(part.status == "running" for part in parts))
    had_ended = run.record.status != "running"
    reason = by.reason or f"skipped by {by.actor}"
    causes = set()
    if call:
        [step] = parts
        calls.skip(run, step, calls.find(run, step, call), output_text, reason)
        by.note(run, "call_skipped", step, call=call)
        for part in dict.fromkeys([step.item, WHOLE_STEP]):
            if (ended := run.step(name, part)).status in ("failed", "cancelled"):
                replan.reset(run, ended)
                causes.add(name)
    else:
        for step in parts:
            _skip_one(run, step, output_text, reason)
            by.note(run, "step_skipped", step)
        if index is None:
            causes.add(name)
    run.act("skip")
    if had_ended:
        causes |= reopening.reopen_the_rest(run, {name} if index is None or call else set())
    if call and run.step(name, parts[0].item).call_counts is None:
        raise Conflict(
            f"Cannot skip the call: step '{name}', or one before it, was undone, so it would run "
            "again as a new task and make all its calls afresh. Redrive the run, or skip the step.",
            code="not_allowed",
        )
    if index is not None and not call and _outcome_changes(run, whole):
        causes.add(name)
    return reopening.go_on(run, replan.reset_consequences(run, causes) | {name})


def _parts_to_skip(
    run: Run, whole: StepRecord, index: int | list[int] | Literal["failed"] | None
) -> list[StepRecord]:
    if index is None:
        return [whole]
    if index != "failed":
        indexes = dict.fromkeys([index] if isinstance(index, int) else index)
        return [targets.item(run, whole, each, "skip") for each in indexes]
    targets.count_items(run, whole, "skip")
    if failed := [item for item in run.items(whole) if item.status == "failed"]:
        return failed
    raise Conflict(f"Step '{whole.name}' has no failed item to skip.", code="not_allowed")


def _require_skippable(run: Run, whole: StepRecord, *, is_in_flight: bool) -> None:
    if run.spec(whole).undoes:
        if run.record.undoing is None:
            problem = "the run is not being undone. To end it with no undo, cancel with undo false"
            raise Conflict(f"Cannot skip step '{whole.name}': {problem}.", code="not_allowed")
        return
    if not is_in_flight:
        targets.refuse_while_undoing(run, f"skip step '{whole.name}'")
    unfinished = (*OPEN_STEP, "cancelled")
    blockers = [other.name for other in run.dependencies(whole) if other.status in unfinished]
    if blockers and whole.status in unfinished:
        raise Conflict(
            f"Cannot skip step '{whole.name}': its dependency '{blockers[0]}' has not finished. "
            "Skip that first, or let it finish.",
            code="not_allowed",
        )


def _skip_one(run: Run, step: StepRecord, output: str, reason: str) -> None:
    run.move(step, "skip")
    run.set_output(step, output)
    steps.abandon(run, step)
    step.failure, step.stays_skipped = None, False
    step.skip_cause, step.skip_reason = "by_hand", reason
    step.ended_at = run.now
    if run.spec(step).undoes:
        steps.note_undone(run, step)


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

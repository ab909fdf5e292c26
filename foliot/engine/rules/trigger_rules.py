"""Trigger rules: whether a step runs, given how its dependencies ended."""

from typing import Literal

from foliot.store.runs.records import SkipCause, StepRecord
from foliot.workflows.model.workflow import TriggerRule

Outcome = Literal["completed", "failed", "skipped"]


def outcome(step: StepRecord) -> Outcome:
    """An ended step as its dependents see it."""
    if step.status == "completed" or step.skip_cause == "by_hand":
        return "completed"
    if step.status == "skipped" and step.skip_cause != "upstream_failure":
        return "skipped"
    return "failed"


def objection(rule: TriggerRule, outcomes: dict[str, Outcome]) -> tuple[SkipCause, str] | None:
    """Why the step is skipped, or None if it runs."""
    if rule == "all_done":
        return None
    first = dict(zip(reversed(outcomes.values()), reversed(outcomes), strict=True))
    failed, skipped = first.get("failed"), first.get("skipped")
    if rule == "one_failed":
        return None if failed else ("rule", "no dependency failed")
    if failed:
        return "upstream_failure", f"'{failed}' failed, or was skipped because of a failure"
    if skipped and rule == "all_success":
        return "rule", f"'{skipped}' was skipped"
    return None

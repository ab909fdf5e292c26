"""Pausing and resuming a step, in every run of its workflow."""

from foliot.common.logs import quoted
from foliot.engine import topics
from foliot.engine.catalog import Catalog, no_such_workflow
from foliot.engine.repairs.intervention import Intervention
from foliot.errors import Invalid, NotFound
from foliot.store.db.transaction import Transaction
from foliot.store.flow import pauses, resumptions
from foliot.store.tenants import workflows


def pause(
    tx: Transaction, catalog: Catalog, by: Intervention, app_id: str, workflow: str, step: str
) -> None:
    _require_task_step(tx, catalog, app_id, workflow, step)
    pauses.pause(tx, app_id, workflow, step, by.actor, by.reason)
    carry_on(tx, app_id, workflow, step)


def resume(
    tx: Transaction, catalog: Catalog, by: Intervention, app_id: str, workflow: str, step: str
) -> None:
    _require_task_step(tx, catalog, app_id, workflow, step)
    if (workflow, step) in {(each.workflow, each.step) for each in pauses.of_app(tx, app_id)}:
        resumptions.note(tx, app_id, workflow, step, by.actor, by.reason)
    pauses.resume(tx, app_id, workflow, step)
    carry_on(tx, app_id, workflow, step)


def carry_on(tx: Transaction, app_id: str, workflow: str, step: str) -> bool:
    """Have a pause or a resume reach some more of its step's tasks."""
    has_moved = pauses.carry_on(tx, app_id, workflow, step)
    for topic in (topics.PAUSES, topics.PUSHES, topics.PULLS) if has_moved else ():
        tx.announce(topic)
    return has_moved


def _require_task_step(
    tx: Transaction, catalog: Catalog, app_id: str, workflow: str, step: str
) -> None:
    """Any version counts, since runs of an old one may still be going."""
    version_ids = workflows.version_ids(tx, app_id, workflow)
    if not version_ids:
        raise no_such_workflow(workflow)
    kind = None
    for version_id in version_ids:
        if spec := catalog.version(tx, version_id).workflow.steps.get(step):
            kind = spec.kind
            if spec.dispatch:
                return
    if kind is None:
        raise NotFound(f"The workflow has no step {quoted(step)}.", code="step_not_found")
    raise Invalid.field("step", f"'{step}' is a {kind} step, and only tasks can be paused")

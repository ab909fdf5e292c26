"""Cancelling the children that a run no longer waits for, and theirs in turn.

A run may have 10,000 descendants. The first few are cancelled with it. Each of the others gets a
reminder in the task table, which a timer takes up.
"""

from collections import deque

from foliot.common.clock import DAY
from foliot.engine import topics
from foliot.engine.catalog import Catalog
from foliot.engine.repairs import actions
from foliot.engine.repairs.intervention import Intervention
from foliot.engine.run.rows import limit_of_place, release_permits
from foliot.engine.run.saving import StoredRun
from foliot.store.db.transaction import Transaction
from foliot.store.flow import limits
from foliot.store.flow.due_work import MOST_CROWDED, line_text
from foliot.store.runs import reminders, runs, steps
from foliot.store.runs.calls import Calls
from foliot.store.runs.records import RunRecord

ROWS_AT_ONCE = 300
"""How many rows of runs, steps and items the cancel itself may change among the descendants."""

_UNDER_WAY = ("waiting", "running")


def cancel_children(tx: Transaction, catalog: Catalog, saved: StoredRun) -> None:
    parents, room = deque([saved]), ROWS_AT_ONCE
    while parents:
        stored = parents.popleft()
        parent = stored.run
        for uuid, (run_id, workflow) in stored.children_to_cancel.items():
            child = runs.lock(tx, run_id) if room > 0 else None
            if child is not None:
                parents.append(
                    _cancel(tx, catalog, child, parent.places_left, parent.undoes_children)
                )
                room -= 1 + len(parents[-1].run.changed_steps)
                continue
            app_id = parent.record.app_id
            name = reminders.CANCEL if parent.undoes_children else reminders.CANCEL_WITHOUT_UNDO
            line = line_text(app_id, parent.record.workflow, crowd=MOST_CROWDED)
            reminders.put(tx, run_id, name, tx.now, app_id=app_id, workflow=workflow, line=line)
            tx.announce(topics.TIMERS)
            # Until then the child is still at work, so its ancestors' places stay taken.
            for place_id in parent.places_left:
                limits.grant(tx, _token(uuid), limit_of_place(place_id), tx.now + DAY)


def cancel_if_unwanted(
    tx: Transaction, catalog: Catalog, child: RunRecord, *, undoes: bool
) -> None:
    """The reminder of `child`, which is locked, has come due."""
    assert child.parent is not None
    places_left = release_permits(tx, _token(child.uuid))
    parent_id = runs.find_id(tx, child.app_id, child.parent.run_uuid)
    step = steps.load(tx, parent_id, child.parent.step, child.parent.item) if parent_id else None
    # A step that is pending again may never begin. If it does, it redrives its child.
    was_redriven = step is not None and step.child == child.uuid and step.status in _UNDER_WAY
    if parent_id and step and step.call_counts:
        calls = Calls(tx, parent_id, step.name, step.item)
        was_redriven = calls.has_child(child.uuid, only_open=True)
    if child.status == "running" and not was_redriven:
        cancel_children(tx, catalog, _cancel(tx, catalog, child, places_left, undoes))


def _cancel(
    tx: Transaction, catalog: Catalog, child: RunRecord, places_left: list[int], undoes: bool
) -> StoredRun:
    assert child.parent is not None
    by = Intervention(f"run:{child.parent.run_uuid}", "its parent no longer waits for it")
    stored = StoredRun(tx, catalog, child)
    stored.run.places_left += places_left
    actions.cancel(stored.run, by, undo=undoes)
    stored.save()
    return stored


def _token(child_uuid: str) -> str:
    return f"cancel {child_uuid}"

"""Paused steps. Their tasks carry a flag that keeps them out of the indexes of due work.

A pause or a resume holds for new tasks at once. Those that wait already are flagged in parts.
"""

from typing import Any

from peewee import SQL, Tuple

from foliot.store.db.transaction import Statement, Transaction
from foliot.store.flow import due_work, key_turns, limits
from foliot.store.models.runs import IS_PULL, IS_PUSH, Task
from foliot.store.models.workflows import Pause

TASKS_AT_A_TIME = 2000

# The lock makes a resume wait for, and then see, a task that is being flagged right now.
_PAUSED = Statement(
    "SELECT workflow, step FROM pause WHERE app_id = :app_id AND state <> 'resuming' FOR SHARE"
)
_UNDER_WAY = Statement("SELECT app_id, workflow, step FROM pause WHERE state <> 'paused'")
_TASK = (Task.run, Task.item, Task.name)


def is_paused(tx: Transaction, app_id: str, workflow: str, step: str) -> bool:
    paused = tx.remember((Pause, app_id), lambda: set(tx.run(_PAUSED, app_id=app_id)))
    return (workflow, step) in paused


def of_app(tx: Transaction, app_id: str) -> list[Pause]:
    query = Pause.select().where(Pause.app == app_id, Pause.state != "resuming")
    return tx.select(query.order_by(Pause.workflow, Pause.step))


def pause(
    tx: Transaction, app_id: str, workflow: str, step: str, actor: str, reason: str | None
) -> None:
    tx.change(Pause.delete().where(_of(app_id, workflow, step), Pause.state == "resuming"))
    by = {"actor": actor, "reason": reason, "at": tx.now}
    row = Pause.insert(app=app_id, workflow=workflow, step=step, state="pausing", **by)
    tx.change(
        row.on_conflict(conflict_target=[Pause.app, Pause.workflow, Pause.step], action="nothing")
    )
    tx.forget((Pause, app_id))


def resume(tx: Transaction, app_id: str, workflow: str, step: str) -> None:
    tx.change(Pause.update(state="resuming").where(_of(app_id, workflow, step)))
    tx.forget((Pause, app_id))


def under_way(tx: Transaction) -> list[tuple[str, str, str]]:
    """The app, workflow and step of each pause or resume that has tasks left to reach."""
    return [(row[0], row[1], row[2]) for row in tx.run(_UNDER_WAY)]


def carry_on(tx: Transaction, app_id: str, workflow: str, step: str) -> bool:
    """Reach some more tasks. Returns whether it got anywhere."""
    this_one = _of(app_id, workflow, step)
    unfinished = Pause.select().where(this_one, Pause.state != "paused")
    row = tx.first(tx.locking(unfinished, skip_locked=True))
    if row is None:
        return False
    of_step = (Task.app_id == app_id) & (Task.workflow == workflow) & (Task.name == step)
    if row.state == "resuming":
        flagged = of_step & SQL("paused")
        count = _set_flag(tx, flagged, paused=False)
        if tx.first(Task.select(Task.run).where(flagged)) is None:
            count += tx.change(Pause.delete().where(this_one))
        return count > 0
    count = 0
    for is_waiting, queue in ((IS_PUSH, due_work.PUSHES), (IS_PULL, due_work.PULLS)):
        lines = [line.text for line in queue.heads(tx, app_id) if line[1:3] == (app_id, workflow)]
        count += _set_flag(tx, SQL(is_waiting) & Task.line.in_(lines) & of_step, paused=True)
    if count < TASKS_AT_A_TIME:  # A task that was missed is flagged when its turn comes.
        tx.change(Pause.update(state="paused").where(this_one))
    return True


def _set_flag(tx: Transaction, which: Any, *, paused: bool) -> int:
    # Waiting for a task that is locked could deadlock.
    some = tx.locking(Task.select(*_TASK).where(which).limit(TASKS_AT_A_TIME), skip_locked=True)
    change = Task.update(paused=paused).where(Tuple(*_TASK).in_(some))
    changed = tx.select(change.returning(Task.limit_id, Task.line).tuples())
    # A key whose tasks were all paused has lost its turn.
    for limit_id, line in [] if paused else dict.fromkeys(changed):
        if limits.is_keyed(limit_id):
            key_turns.ensure(tx, limit_id, line, tx.now)
    return len(changed)


def _of(app_id: str, workflow: str, step: str) -> Any:
    return (Pause.app == app_id) & (Pause.workflow == workflow) & (Pause.step == step)

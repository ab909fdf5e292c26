"""Paused steps. Their tasks carry a flag that keeps them out of every queue's index."""

from typing import Any

from peewee import SQL, Tuple

from foliot.store.models.runs import Task
from foliot.store.models.workflows import Pause
from foliot.store.transaction import Statement, Transaction

# The lock makes a resume wait for, and then see, a task that is being flagged right now.
_PAUSED = Statement("SELECT workflow, step FROM pause WHERE app_id = :app_id FOR SHARE")


def is_paused(tx: Transaction, app_id: str, workflow: str, step: str) -> bool:
    paused = tx.remember((Pause, app_id), lambda: set(tx.run(_PAUSED, app_id=app_id)))
    return (workflow, step) in paused


def of_app(tx: Transaction, app_id: str) -> list[Pause]:
    return tx.select(Pause.select().where(Pause.app == app_id).order_by(Pause.workflow, Pause.step))


def pause(
    tx: Transaction, app_id: str, workflow: str, step: str, actor: str, reason: str | None
) -> None:
    row = Pause.insert(
        app=app_id, workflow=workflow, step=step, actor=actor, reason=reason, at=tx.now
    )
    tx.change(
        row.on_conflict(conflict_target=[Pause.app, Pause.workflow, Pause.step], action="nothing")
    )
    tx.forget((Pause, app_id))
    key = (Task.run, Task.item, Task.name)
    for queue in ("push", "pull"):
        waiting = Task.select(*key).where(
            _of_step(app_id, workflow, step), SQL(f"queue = '{queue}' AND NOT paused")
        )
        # Waiting for one could deadlock. A task that is missed is flagged when its turn comes.
        free = tx.locking(waiting, skip_locked=True)
        tx.change(Task.update(paused=True).where(Tuple(*key).in_(free)))


def resume(tx: Transaction, app_id: str, workflow: str, step: str) -> None:
    this_one = (Pause.app == app_id) & (Pause.workflow == workflow) & (Pause.step == step)
    tx.change(Pause.delete().where(this_one))
    tx.forget((Pause, app_id))
    tx.change(Task.update(paused=False).where(_of_step(app_id, workflow, step), SQL("paused")))


def _of_step(app_id: str, workflow: str, step: str) -> Any:
    return (Task.app_id == app_id) & (Task.workflow == workflow) & (Task.name == step)

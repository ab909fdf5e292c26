"""Paused steps. Their tasks carry a flag that keeps them out of every queue's index."""

from peewee import SQL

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
    for queue in ("push", "pull"):
        _flag(tx, app_id, workflow, step, True, f"queue = '{queue}' AND NOT paused")


def resume(tx: Transaction, app_id: str, workflow: str, step: str) -> None:
    this_one = (Pause.app == app_id) & (Pause.workflow == workflow) & (Pause.step == step)
    tx.change(Pause.delete().where(this_one))
    tx.forget((Pause, app_id))
    _flag(tx, app_id, workflow, step, False, "paused")


def _flag(tx: Transaction, app_id: str, workflow: str, step: str, paused: bool, which: str) -> None:
    of_step = (Task.app_id == app_id) & (Task.workflow == workflow) & (Task.name == step)
    tx.change(Task.update(paused=paused).where(of_step, SQL(which)))

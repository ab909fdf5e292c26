"""The last resumption of each step. It outlives the pause that it ended."""

from foliot.store.db.transaction import Transaction
from foliot.store.models.resumptions import Resumption


def note(
    tx: Transaction, app_id: str, workflow: str, step: str, actor: str, reason: str | None
) -> None:
    row = Resumption.insert(
        app=app_id, workflow=workflow, step=step, actor=actor, reason=reason, at=tx.now
    )
    tx.change(
        row.on_conflict(
            conflict_target=[Resumption.app, Resumption.workflow, Resumption.step],
            preserve=[Resumption.actor, Resumption.reason, Resumption.at],
        )
    )


def of_workflow(tx: Transaction, app_id: str, workflow: str) -> list[Resumption]:
    query = Resumption.select().where(Resumption.app == app_id, Resumption.workflow == workflow)
    return tx.select(query)

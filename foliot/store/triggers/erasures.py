"""Erasing a purged run's deliveries. There may be gigabytes of copies, so it goes in turns.

What is left to do is stored as leads. A lead is the id of the run or of a delivery, and is dropped
once no entry of the log mentions it.
"""

from foliot.store.db.transaction import Statement, Transaction
from foliot.store.triggers import deliveries

_ADD = Statement("""
    INSERT INTO erasure_lead (run_uuid, lead_id, app_id) VALUES (:run_uuid, :lead_id, :app_id)
    ON CONFLICT DO NOTHING
""")
_FIRST = Statement("""
    SELECT lead_id, app_id FROM erasure_lead WHERE run_uuid = :run_uuid ORDER BY lead_id LIMIT 1
""")
_DROP = Statement("DELETE FROM erasure_lead WHERE run_uuid = :run_uuid AND lead_id = :lead_id")
_NEXT_RUN = Statement("""
    SELECT run_uuid FROM erasure_lead WHERE run_uuid > :after ORDER BY run_uuid LIMIT 1
""")
_MENTION = Statement("""
    SELECT id, replay_of, shared_id FROM delivery_entry WHERE id = :lead_id
    UNION ALL SELECT id, replay_of, shared_id FROM delivery_entry WHERE run_uuid = :lead_id
    UNION ALL SELECT id, replay_of, shared_id FROM delivery_entry WHERE replay_of = :lead_id
    UNION ALL SELECT id, replay_of, shared_id FROM delivery_entry WHERE shared_id = :lead_id
    LIMIT 1
""")


def begin(tx: Transaction, app_id: str, run_uuid: str) -> None:
    """One turn is enough for most runs. The retention duty does whatever is left."""
    tx.run(_ADD, run_uuid=run_uuid, lead_id=run_uuid, app_id=app_id)
    carry_on(tx, run_uuid)


def next_run(tx: Transaction, after: str) -> str | None:
    """Of those with something left to erase. After the last comes the first."""
    row = tx.one(_NEXT_RUN, after=after) or (tx.one(_NEXT_RUN, after="") if after else None)
    return row[0] if row else None


def carry_on(tx: Transaction, run_uuid: str) -> None:
    """As far as the turn allows."""
    while lead := tx.one(_FIRST, run_uuid=run_uuid):
        lead_id, app_id = lead
        if entry := tx.one(_MENTION, lead_id=lead_id):
            deliveries.erase(tx, app_id, entry[0])
            # The same body is in its replays, in what it replays, and at a shared address in the
            # other workflows' entries.
            for copy_id in filter(None, entry):
                tx.run(_ADD, run_uuid=run_uuid, lead_id=copy_id, app_id=app_id)
        else:
            tx.run(_DROP, run_uuid=run_uuid, lead_id=lead_id)
        if tx.is_turn_over:
            return

"""Listing an app's deliveries, newest first.

The index keeps each workflow's deliveries apart by outcome, so a rare one is found at once. A list
is merged from the newest of each such stretch.
"""

from collections.abc import Iterator

from foliot.store.db.text import escape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.triggers import OUTCOMES, DeliveryEntry

_NEXT_WORKFLOW = Statement("""
    SELECT workflow FROM delivery_entry WHERE app_id = :app_id AND workflow > :after
    ORDER BY workflow LIMIT 1
""")
# Given `=` for `IN`, Postgres drops the column from ORDER BY, and may walk the primary key instead.
_NEWEST = Statement("""
    SELECT id FROM delivery_entry
    WHERE app_id IN (:app_id, :app_id) AND workflow = :workflow AND outcome = :outcome
      AND id < :before
    ORDER BY app_id DESC, id DESC LIMIT :limit
""")
_OF_RUN = Statement("""
    SELECT id FROM delivery_entry
    WHERE run_uuid IN (:run_uuid, :run_uuid) AND id < :before AND app_id || '' = :app_id
      AND workflow = coalesce(:workflow, workflow) AND outcome = coalesce(:outcome, outcome)
    ORDER BY run_uuid DESC, id DESC LIMIT :limit
""")
_SUMMARY = [
    field for field in DeliveryEntry._meta.sorted_fields if field.name not in ("headers", "body")
]
_AFTER_EVERY_ID = "z"
_ROWS_AT_A_TIME = 32


def page(
    tx: Transaction,
    app_id: str,
    *,
    before: str | None,
    limit: int,
    workflow: str | None = None,
    outcome: str | None = None,
    run_uuid: str | None = None,
) -> Iterator[DeliveryEntry]:
    """Without headers and bodies. They are read as they are asked for."""
    bounds = {"app_id": app_id, "before": before or _AFTER_EVERY_ID, "limit": limit}
    ids: list[str] = []
    if run_uuid is not None:
        wanted = {"run_uuid": escape(run_uuid), "workflow": escape(workflow), "outcome": outcome}
        ids = [row[0] for row in tx.run(_OF_RUN, **bounds, **wanted)]
    else:
        for name in _workflows(tx, app_id) if workflow is None else [escape(workflow)]:
            for kind in OUTCOMES if outcome is None else [outcome]:
                rows = tx.run(_NEWEST, **bounds, workflow=name, outcome=kind)
                ids = sorted([*ids, *(row[0] for row in rows)], reverse=True)[:limit]
    for at in range(0, len(ids), _ROWS_AT_A_TIME):
        some = DeliveryEntry.id.in_(ids[at : at + _ROWS_AT_A_TIME])
        entries = DeliveryEntry.select(*_SUMMARY).where(some)
        yield from tx.select(entries.order_by(DeliveryEntry.id.desc()))


def _workflows(tx: Transaction, app_id: str) -> Iterator[str]:
    name = ""
    while row := tx.one(_NEXT_WORKFLOW, app_id=app_id, after=name):
        yield (name := row[0])

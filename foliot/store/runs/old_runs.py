"""Finding the runs whose time is up. Child runs go with their root."""

from typing import NamedTuple

from foliot.store.db.transaction import Statement, Transaction

_ENDED_BEFORE = Statement("""
    SELECT app_id, uuid, (SELECT max(ordinal) FROM run WHERE root_id = root.id) IS NOT NULL
    FROM run root
    WHERE status = :status AND ended_at < :cutoff AND root_id IS NULL
      AND NOT EXISTS (
          SELECT 1 FROM run WHERE root_id = root.id AND status || '' = 'running' LIMIT 1 OFFSET 0
      )
    ORDER BY ended_at LIMIT :limit
""")


class OldRun(NamedTuple):
    app_id: str
    uuid: str
    has_descendants: bool


def ended_before(tx: Transaction, status: str, cutoff: int, limit: int) -> list[OldRun]:
    rows = tx.run(_ENDED_BEFORE, status=status, cutoff=cutoff, limit=limit)
    return [OldRun(*row) for row in rows]

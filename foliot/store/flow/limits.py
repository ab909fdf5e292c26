"""Steps' limits, over all runs and processes. Each attempt under a limit holds a permit."""

import math
from collections.abc import Collection

from foliot.common.clock import SECOND
from foliot.store.db.text import escape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.flow import StepLimit

_IN_USE = "SELECT count(*) FROM permit WHERE limit_id = :limit_id AND expires_at > :now"
_STATE = Statement(f"""
    SELECT opens_at, concurrency, ({_IN_USE}) FROM step_limit WHERE limit_id = :limit_id
""")
_SAVE = Statement("""
    INSERT INTO step_limit (limit_id, opens_at, concurrency)
    VALUES (:limit_id, :opens_at, :concurrency)
    ON CONFLICT (limit_id) DO UPDATE
    SET opens_at = excluded.opens_at, concurrency = excluded.concurrency
""")
_GRANT = Statement("""
    INSERT INTO permit (token, limit_id, expires_at) VALUES (:token, :limit_id, :expires_at)
    ON CONFLICT (token, limit_id) DO UPDATE SET expires_at = excluded.expires_at
""")
_RELEASE = Statement("DELETE FROM permit WHERE token = :token RETURNING limit_id")
# Whoever has one locked is ending its attempt, and waiting for them could deadlock.
_EXPIRED = Statement("""
    SELECT token FROM permit WHERE limit_id = :limit_id AND expires_at <= :now
    FOR UPDATE SKIP LOCKED
""")
_DROP = Statement("DELETE FROM permit WHERE token = :token AND limit_id = :limit_id")
_LAST_EXPIRY = Statement(
    "SELECT max(expires_at) FROM permit WHERE limit_id = :limit_id AND expires_at > :now"
)

# Starts cannot be spaced more finely than commits, so a fast rate may catch up by this much.
_CATCH_UP_MS = 20


def id_of(app_id: str, limit_name: str) -> str:
    return f"{app_id}/{limit_name}"


def openings(tx: Transaction, limit_ids: Collection[str]) -> dict[str, int | None]:
    """When each limit lets its next attempt start. None while every permit is out."""
    found = tx.read_each(_STATE, [{"limit_id": limit_id, "now": tx.now} for limit_id in limit_ids])
    states = (rows[0] if rows else (0, None, 0) for rows in found)
    return {
        limit_id: None if concurrency and in_use >= concurrency else math.ceil(opens_at)
        for limit_id, (opens_at, concurrency, in_use) in zip(limit_ids, states, strict=True)
    }


def closed_among(tx: Transaction, limit_ids: Collection[str]) -> list[str]:
    return [
        limit_id for limit_id, at in openings(tx, limit_ids).items() if at is None or at > tx.now
    ]


def all_closed(tx: Transaction) -> list[str]:
    return closed_among(
        tx, [row.limit_id for row in tx.select(StepLimit.select(StepLimit.limit_id))]
    )


def pass_through(
    tx: Transaction,
    limit_id: str,
    concurrency: int | None,
    per_second: float | None,
    *,
    has_permit: bool = False,
) -> bool:
    """Whether one attempt may start now. If so, the caller must `grant` it its permit."""
    if not tx.try_lock(f"limit {limit_id}"):
        return False
    _drop_expired(tx, limit_id)
    opens_at, _, in_use = tx.one(_STATE, limit_id=limit_id, now=tx.now) or (0, None, 0)
    may_start = opens_at <= tx.now and (concurrency is None or in_use - has_permit < concurrency)
    if may_start and per_second:
        slack = max(0, _CATCH_UP_MS - SECOND / per_second)
        # Catching up could fit one start too many into a second, so each gap is a little longer.
        opens_at = max(opens_at, tx.now - slack) + (SECOND + slack) / per_second
    tx.run(_SAVE, limit_id=limit_id, opens_at=float(opens_at), concurrency=concurrency)
    return may_start


def change_numbers(
    tx: Transaction, limit_id: str, concurrency: int | None, per_second: float | None
) -> None:
    """No wait that the old numbers began lasts longer than the new ones would make it."""
    tx.lock(f"limit {limit_id}")
    if state := tx.one(_STATE, limit_id=limit_id, now=tx.now):
        latest = tx.now + (SECOND / per_second if per_second else 0)
        tx.run(
            _SAVE, limit_id=limit_id, opens_at=float(min(state[0], latest)), concurrency=concurrency
        )


def grant(tx: Transaction, token: str, limit_id: str, expires_at: int) -> None:
    tx.run(_GRANT, token=token, limit_id=limit_id, expires_at=expires_at)


def release(tx: Transaction, token: str) -> list[str]:
    """Returns the limits that the attempt counted against."""
    return [row[0] for row in tx.run(_RELEASE, token=escape(token))]


def busy_until(tx: Transaction, limit_id: str) -> int | None:
    _drop_expired(tx, limit_id)
    expires_at: int | None = tx.run(_LAST_EXPIRY, limit_id=limit_id, now=tx.now)[0][0]
    return expires_at


def _drop_expired(tx: Transaction, limit_id: str) -> None:
    for (token,) in tx.run(_EXPIRED, limit_id=limit_id, now=tx.now):
        tx.run(_DROP, token=token, limit_id=limit_id)

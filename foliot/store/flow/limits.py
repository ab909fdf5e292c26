"""Limits over all runs and processes: one gate for each, and a permit for each attempt."""

import math
from collections.abc import Collection

from foliot.common.clock import SECOND
from foliot.store.db.text import escape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.flow import Gate

_IN_USE = "SELECT count(*) FROM permit WHERE lane = :lane AND expires_at > :now"
_STATE = Statement(f"SELECT opens_at, concurrency, ({_IN_USE}) FROM gate WHERE lane = :lane")
_SAVE = Statement("""
    INSERT INTO gate (lane, opens_at, concurrency) VALUES (:lane, :opens_at, :concurrency)
    ON CONFLICT (lane) DO UPDATE
    SET opens_at = excluded.opens_at, concurrency = excluded.concurrency
""")
_GRANT = Statement("""
    INSERT INTO permit (token, lane, expires_at) VALUES (:token, :lane, :expires_at)
    ON CONFLICT (token, lane) DO UPDATE SET expires_at = excluded.expires_at
""")
_RELEASE = Statement("DELETE FROM permit WHERE token = :token RETURNING lane")
# Whoever has one locked is ending its attempt, and waiting for them could deadlock.
_EXPIRED = Statement("""
    SELECT token FROM permit WHERE lane = :lane AND expires_at <= :now FOR UPDATE SKIP LOCKED
""")
_DROP = Statement("DELETE FROM permit WHERE token = :token AND lane = :lane")
_LAST_EXPIRY = Statement(
    "SELECT max(expires_at) FROM permit WHERE lane = :lane AND expires_at > :now"
)

# Starts cannot be spaced more finely than commits, so a fast rate may catch up by this much.
_CATCH_UP_MS = 20


def lane_of(app_id: str, limit_name: str) -> str:
    return f"{app_id}/{limit_name}"


def openings(tx: Transaction, lanes: Collection[str]) -> dict[str, int | None]:
    """When each limit lets its next attempt start. None while every permit is out."""
    found = tx.read_each(_STATE, [{"lane": lane, "now": tx.now} for lane in lanes])
    states = (rows[0] if rows else (0, None, 0) for rows in found)
    return {
        lane: None if concurrency and in_use >= concurrency else math.ceil(opens_at)
        for lane, (opens_at, concurrency, in_use) in zip(lanes, states, strict=True)
    }


def closed_among(tx: Transaction, lanes: Collection[str]) -> list[str]:
    return [lane for lane, at in openings(tx, lanes).items() if at is None or at > tx.now]


def closed_lanes(tx: Transaction) -> list[str]:
    return closed_among(tx, [gate.lane for gate in tx.select(Gate.select(Gate.lane))])


def pass_through(
    tx: Transaction, lane: str, concurrency: int | None, per_second: float | None
) -> bool:
    """Whether one attempt may start now. If so, the caller must `grant` it its permit."""
    if not tx.try_lock(f"gate {lane}"):
        return False
    _drop_expired(tx, lane)
    opens_at, _, in_use = tx.one(_STATE, lane=lane, now=tx.now) or (0, None, 0)
    may_start = opens_at <= tx.now and (concurrency is None or in_use < concurrency)
    if may_start and per_second:
        slack = max(0, _CATCH_UP_MS - SECOND / per_second)
        # The gap is stretched by the slack, so that no second holds more than its share.
        opens_at = max(opens_at, tx.now - slack) + (SECOND + slack) / per_second
    tx.run(_SAVE, lane=lane, opens_at=float(opens_at), concurrency=concurrency)
    return may_start


def change_numbers(
    tx: Transaction, lane: str, concurrency: int | None, per_second: float | None
) -> None:
    """No wait that the old numbers began lasts longer than the new ones would make it."""
    tx.lock(f"gate {lane}")
    if state := tx.one(_STATE, lane=lane, now=tx.now):
        latest = tx.now + (SECOND / per_second if per_second else 0)
        tx.run(_SAVE, lane=lane, opens_at=float(min(state[0], latest)), concurrency=concurrency)


def grant(tx: Transaction, token: str, lane: str, expires_at: int) -> None:
    tx.run(_GRANT, token=token, lane=lane, expires_at=expires_at)


def release(tx: Transaction, token: str) -> list[str]:
    """Returns the lanes that the attempt counted against."""
    return [row[0] for row in tx.run(_RELEASE, token=escape(token))]


def busy_until(tx: Transaction, lane: str) -> int | None:
    _drop_expired(tx, lane)
    expires_at: int | None = tx.run(_LAST_EXPIRY, lane=lane, now=tx.now)[0][0]
    return expires_at


def _drop_expired(tx: Transaction, lane: str) -> None:
    for (token,) in tx.run(_EXPIRED, lane=lane, now=tx.now):
        tx.run(_DROP, token=token, lane=lane)

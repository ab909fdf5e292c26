"""Steps' limits, over all runs and processes. Each attempt under a limit holds a permit.

Each value of a limit's key is a limit of its own, and together they are a group.
"""

import math
import secrets
from collections.abc import Collection
from typing import Any, NamedTuple

from peewee import Case, Tuple, fn

from foliot.common.clock import MINUTE, SECOND
from foliot.store.db.text import digest, escape, unescape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.flow import Permit, StepLimit

_KEYED = "*"
_HOLD = "#hold "
"""Before a limit's id. That limit starts nothing while there is a permit of this name."""
_MAX_KEY_BYTES = 200

_LIVE = "FROM permit WHERE limit_id = :limit_id AND expires_at > :now"
_STATE = Statement(f"""
    SELECT opens_at, concurrency, (SELECT count(*) {_LIVE}),
           (SELECT max(expires_at) FROM permit WHERE limit_id = :hold)
    FROM (SELECT 1) AS always LEFT JOIN step_limit ON step_limit.limit_id = :limit_id
""")
_SAVE = Statement("""
    INSERT INTO step_limit (limit_id, group_id, key_paths, opens_at, concurrency, idle_at)
    VALUES (:limit_id, :group_id, :key_paths, :opens_at, :concurrency, :idle_at)
    ON CONFLICT (limit_id) DO UPDATE
    SET key_paths = excluded.key_paths, opens_at = excluded.opens_at,
        concurrency = excluded.concurrency, idle_at = excluded.idle_at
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
_PIN = Statement(f"SELECT expires_at {_LIVE} FOR SHARE SKIP LOCKED")
_DROP = Statement("DELETE FROM permit WHERE token = :token AND limit_id = :limit_id")
_LAST_EXPIRY = Statement(f"SELECT max(expires_at) {_LIVE}")

# Starts cannot be spaced more finely than commits, so a fast rate may catch up by this much.
_CATCH_UP_MS = 20
# So that tidying does not lock the row of a limit that is busy.
_IDLE_AFTER = 10 * SECOND


class Rule(NamedTuple):
    concurrency: int | None
    per_second: float | None
    key_paths: str
    """A digest, or empty. New numbers are only for what was passed under the same key."""


class State(NamedTuple):
    opens_at: float
    """As far as its rate goes."""
    concurrency: int | None
    in_use: int
    held_until: int

    @property
    def room(self) -> int | None:
        return None if self.concurrency is None else max(0, self.concurrency - self.in_use)

    @property
    def opening(self) -> int | None:
        """When the next attempt may start. None while every permit is out."""
        return None if self.room == 0 else max(math.ceil(self.opens_at), self.held_until)

    def is_open(self, now: int) -> bool:
        return self.opening is not None and self.opening <= now


def id_of(app_id: str, limit_name: str, key: str | None = None) -> str:
    """`key` is the value, if the limit has a key."""
    if key is None:
        return f"{app_id}/{limit_name}"
    return f"{_KEYED}{app_id}/{limit_name} {escape(shortened(key))}"


def shortened(key: str) -> str:
    """Fit for an index, and still different from every other."""
    return key if len(escape(key).encode()) <= _MAX_KEY_BYTES else f"{key[:24]}…{digest(key)}"


def is_keyed(limit_id: str) -> bool:
    return limit_id.startswith(_KEYED)


def group_of(limit_id: str) -> str:
    return limit_id.partition(" ")[0]


def key_of(limit_id: str) -> str:
    return unescape(limit_id.partition(" ")[2])


def states(tx: Transaction, limit_ids: Collection[str]) -> dict[str, State]:
    each = [{"limit_id": one, "hold": _HOLD + one, "now": tx.now} for one in limit_ids]
    found = (row for [row] in tx.read_each(_STATE, each))
    return {
        limit_id: State(opens_at or 0, concurrency, in_use, held_until or 0)
        for limit_id, (opens_at, concurrency, in_use, held_until) in zip(
            limit_ids, found, strict=True
        )
    }


def state(tx: Transaction, limit_id: str) -> State:
    return states(tx, [limit_id])[limit_id]


def is_closed(limit_id: Any, now: int) -> Any:
    """As a condition on a column of another query. Each limit is judged once, not for each row."""
    live = Permit.expires_at > now
    own = Permit.limit_id == StepLimit.limit_id
    in_use = Permit.select(fn.COUNT(Permit.token)).where(own, live)
    is_spent = (StepLimit.opens_at > now) | (StepLimit.concurrency <= in_use)
    held = Permit.select(fn.SUBSTR(Permit.limit_id, len(_HOLD) + 1))
    held = held.where(live, fn.SUBSTR(Permit.limit_id, 1, len(_HOLD)) == _HOLD)
    return limit_id.in_(StepLimit.select(StepLimit.limit_id).where(is_spent)) | limit_id.in_(held)


def try_lock(tx: Transaction, limit_id: str) -> bool:
    return tx.try_lock(f"limit {limit_id}")


def pass_through(tx: Transaction, limit_id: str, rule: Rule, *, has_permit: bool = False) -> bool:
    """Whether one attempt may start now. If so, the caller must `grant` it its permit."""
    if not try_lock(tx, limit_id):
        return False
    concurrency, per_second, key_paths = rule
    _drop_expired(tx, limit_id)
    found = state(tx, limit_id)
    found = found._replace(concurrency=concurrency, in_use=found.in_use - has_permit)
    opens_at, may_start = found.opens_at, found.is_open(tx.now)
    if may_start and per_second:
        slack = max(0, _CATCH_UP_MS - SECOND / per_second)
        # Catching up could fit one start too many into a second, so each gap is a little longer.
        opens_at = max(opens_at, tx.now - slack) + (SECOND + slack) / per_second
    tx.run(
        _SAVE,
        limit_id=limit_id,
        group_id=group_of(limit_id),
        key_paths=key_paths,
        opens_at=float(opens_at),
        concurrency=concurrency,
        idle_at=max(math.ceil(opens_at), tx.now) + _IDLE_AFTER,
    )
    return may_start


def hold(tx: Transaction, limit_id: str, until: int) -> None:
    """A row of its own, so that it waits for no lock."""
    grant(tx, secrets.token_hex(8), _HOLD + limit_id, until)


def change_numbers(tx: Transaction, group_id: str, rule: Rule) -> None:
    """No wait that the old numbers began lasts longer than the new ones would make it."""
    concurrency, per_second, key_paths = rule
    latest = tx.now + (SECOND / per_second if per_second else 0)
    rows = StepLimit.select(StepLimit.limit_id).where(
        StepLimit.group_id == group_id, StepLimit.key_paths == key_paths
    )
    if is_keyed(group_id):  # Waiting for each of many keys could deadlock.
        rows = tx.locking(rows, skip_locked=True)
    else:
        tx.lock(f"limit {group_id}")
    is_later = StepLimit.opens_at > latest
    opens_at = Case(None, [(is_later, latest)], StepLimit.opens_at)
    idle_at = Case(None, [(is_later, math.ceil(latest) + _IDLE_AFTER)], StepLimit.idle_at)
    change = StepLimit.update(concurrency=concurrency, opens_at=opens_at, idle_at=idle_at)
    tx.change(change.where(StepLimit.limit_id.in_(rows)))


def grant(tx: Transaction, token: str, limit_id: str, expires_at: int) -> None:
    tx.run(_GRANT, token=token, limit_id=limit_id, expires_at=expires_at)


def release(tx: Transaction, token: str) -> list[str]:
    """Returns the limits that the attempt counted against."""
    return [row[0] for row in tx.run(_RELEASE, token=escape(token))]


def pin_permits(tx: Transaction, limit_id: str) -> list[int]:
    """When each expires that no other process is releasing. None is released before we commit."""
    return [row[0] for row in tx.run(_PIN, limit_id=limit_id, now=tx.now)]


def busy_until(tx: Transaction, limit_id: str) -> int | None:
    _drop_expired(tx, limit_id)
    expires_at: int | None = tx.run(_LAST_EXPIRY, limit_id=limit_id, now=tx.now)[0][0]
    return expires_at


def delete_idle(tx: Transaction, most: int) -> int:
    """Permits that have expired, and the rows of limits that hold nothing back. Counts both."""
    permit = Permit.token, Permit.limit_id
    expired = Permit.select(*permit).where(Permit.expires_at <= tx.now).order_by(Permit.expires_at)
    expired = tx.locking(expired.limit(most), skip_locked=True)
    count = tx.change(Permit.delete().where(Tuple(*permit).in_(expired)))
    due = StepLimit.select(StepLimit.limit_id).where(StepLimit.idle_at <= tx.now)
    due = tx.locking(due.order_by(StepLimit.idle_at).limit(most), skip_locked=True)
    if found := [row[0] for row in tx.select(due.tuples())]:
        these = StepLimit.limit_id.in_(found)
        permits = Permit.select(Permit.token).where(Permit.limit_id == StepLimit.limit_id)
        tx.change(StepLimit.delete().where(these, ~fn.EXISTS(permits)))
        tx.change(StepLimit.update(idle_at=tx.now + MINUTE).where(these))
    return count + len(found)


def _drop_expired(tx: Transaction, limit_id: str) -> None:
    for (token,) in tx.run(_EXPIRED, limit_id=limit_id, now=tx.now):
        tx.run(_DROP, token=token, limit_id=limit_id)

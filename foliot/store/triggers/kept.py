"""Follow-ups that wait for runs to start."""

from collections.abc import Mapping
from typing import NamedTuple

from foliot.common import jsontext
from foliot.store.db.text import digest
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.triggers import KeptFollowUp

_ADD = Statement("""
    INSERT INTO kept_follow_up (
        entry_id, match_digest, event, ends_at, actor,
        signal, idempotency_key, payload_bytes, payload
    ) VALUES (
        :entry_id, :match_digest, :event, :ends_at, :actor,
        :signal, :idempotency_key, :payload_bytes, :payload
    )
""")
_WAITING = "FROM kept_follow_up WHERE match_digest = :match_digest AND ends_at + 0 > :now"
_FOR_MATCH = Statement(f"SELECT entry_id, actor, signal, idempotency_key, payload {_WAITING}")
_SIZES = Statement(f"SELECT event, payload_bytes {_WAITING}")
_DROP = Statement("DELETE FROM kept_follow_up WHERE entry_id = :entry_id")


class Action(NamedTuple):
    """What one delivery does to each run that it matches."""

    entry_id: str
    actor: str
    signal: str | None
    """None for a cancel."""
    idempotency_key: str | None
    payload: str


def match_id(app_id: str, workflow: str, labels: Mapping[str, str]) -> str:
    return digest(jsontext.dump([app_id, workflow, sorted(labels.items())]))


def add(tx: Transaction, match: str, event: str, ends_at: int, action: Action) -> None:
    tx.weigh(action.payload)
    size = len(action.payload.encode())
    tx.run(
        _ADD,
        match_digest=match,
        event=event,
        ends_at=ends_at,
        payload_bytes=size,
        **action._asdict(),
    )


def waiting_for(tx: Transaction, match: str) -> list[Action]:
    return [Action(*row) for row in tx.run(_FOR_MATCH, match_digest=match, now=tx.now)]


def sizes(tx: Transaction, match: str) -> dict[str, int]:
    """The bytes of each one's payload, by event."""
    return {row[0]: row[1] for row in tx.run(_SIZES, match_digest=match, now=tx.now)}


def drop(tx: Transaction, entry_id: str) -> None:
    tx.run(_DROP, entry_id=entry_id)


def delete_ended(tx: Transaction, limit: int) -> int:
    some = KeptFollowUp.select(KeptFollowUp.entry_id).where(KeptFollowUp.ends_at <= tx.now)
    return tx.change(KeptFollowUp.delete().where(KeptFollowUp.entry_id.in_(some.limit(limit))))

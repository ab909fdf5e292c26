"""The delivery log."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct, structs

from foliot.common.ids import lowest_uuid
from foliot.store.db.text import digest, escape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.triggers import DeliveryEntry
from foliot.store.triggers import kept

UNVERIFIED_KEPT = 100

_MAX_EVENT_ID = 200


class Content(NamedTuple):
    """Of a verified delivery. Its headers and claims are JSON."""

    claims: str | None
    headers: str | None
    body: bytes | None


NO_CONTENT = Content(None, None, None)


class Entry(Struct):
    """What one workflow made of a verified delivery."""

    id: str
    app_id: str
    workflow: str
    version: int
    address: str
    outcome: str
    reason: str | None
    run_uuid: str | None
    event_id: str | None
    replay_of: str | None
    first_id: str | None
    actor: str | None
    shared_id: str | None
    follow_up_id: str | None = None
    runs: int | None = None
    skipped: int | None = None
    bulk_job: str | None = None


_COLUMNS = ("at", *Entry.__struct_fields__, *Content._fields)
_ADD = Statement(
    f"INSERT INTO delivery_entry ({', '.join(_COLUMNS)}) VALUES (:{', :'.join(_COLUMNS)})"
)
_ADD_UNVERIFIED = Statement("""
    INSERT INTO delivery_entry (id, app_id, workflow, at, outcome, reason)
    VALUES (:id, :app_id, :workflow, :at, :outcome, :reason)
""")
_TRIM_UNVERIFIED = Statement(f"""
    DELETE FROM delivery_entry WHERE id IN (
        SELECT id FROM delivery_entry
        WHERE app_id = :app_id AND workflow = :workflow AND address IS NULL
        ORDER BY id DESC LIMIT 1000000 OFFSET {UNVERIFIED_KEPT}
    )
""")
# The `|| ''` keeps the planner on the primary key, and off the index of all the app's entries.
_SHARED_ID = Statement("""
    SELECT shared_id FROM delivery_entry WHERE id = :id AND app_id || '' = :app_id
""")
_ERASE = Statement("DELETE FROM delivery_entry WHERE id = :id RETURNING claims, headers, body")
_SHARED_CONTENT = Statement("""
    SELECT claims, headers, body FROM delivery_entry
    WHERE shared_id = :shared_id AND headers IS NOT NULL
""")
_HAND_OVER = Statement("""
    UPDATE delivery_entry SET claims = :claims, headers = :headers, body = :body WHERE id = (
        SELECT id FROM delivery_entry WHERE shared_id IN (:shared_id, :shared_id)
        ORDER BY shared_id DESC, id DESC LIMIT 1
    )
""")
_FIRST_FOLLOW_UP = Statement("""
    SELECT coalesce(first_id, id) FROM delivery_entry
    WHERE follow_up_id IN (:follow_up_id, :follow_up_id) AND outcome = :outcome
    ORDER BY follow_up_id, id LIMIT 1
""")
_APPLIED_LATE = Statement("""
    UPDATE delivery_entry SET outcome = 'applied', reason = :reason,
        runs = runs + :runs, skipped = skipped + :skipped,
        run_uuid = CASE WHEN runs + skipped = 0 THEN :run_uuid END
    WHERE id = :id
""")


class Unverified(NamedTuple):
    id: str
    at: int
    outcome: str
    reason: str


def event_key(event_id: str) -> str:
    """An ID as the log keeps it. A long one is cut to fit an index, and stays distinct."""
    if len(event_id) > _MAX_EVENT_ID:
        event_id = f"{event_id[:_MAX_EVENT_ID]}…{digest(event_id)}"
    return escape(event_id)


def add(tx: Transaction, entries: Sequence[Entry], content: Content) -> None:
    """The entries of one delivery, oldest first. The last has the content, and expires last."""
    tx.weigh(content.body or b"")
    for entry in entries:
        event_id = entry.event_id and event_key(entry.event_id)
        stored = structs.replace(entry, reason=escape(entry.reason), event_id=event_id)
        own_content = content if entry is entries[-1] else NO_CONTENT
        tx.put(_ADD, (tx.now, *structs.astuple(stored), *own_content))


def first_follow_up(tx: Transaction, follow_up_id: str, outcome: str) -> str | None:
    """The entry with which the event first came, among its copies that had this outcome."""
    row = tx.one(_FIRST_FOLLOW_UP, follow_up_id=follow_up_id, outcome=outcome)
    return row[0] if row else None


def note_late_run(tx: Transaction, entry_id: str, run_uuid: str, reason: str, took: bool) -> None:
    """A follow-up that was kept has met a run."""
    counts = {"runs": int(took), "skipped": int(not took)}
    tx.run(_APPLIED_LATE, id=entry_id, run_uuid=run_uuid, reason=escape(reason), **counts)


def add_unverified(
    tx: Transaction, app_id: str, workflow: str, entries: Iterable[Unverified]
) -> None:
    for entry in entries:
        outcome = entry.outcome, escape(entry.reason)
        tx.append(_ADD_UNVERIFIED, (entry.id, app_id, workflow, entry.at, *outcome))
    tx.flush()
    tx.run(_TRIM_UNVERIFIED, app_id=app_id, workflow=workflow)


def get(tx: Transaction, app_id: str, entry_id: str) -> DeliveryEntry | None:
    """With the delivery's content, whichever of its entries has that."""
    entry = tx.get(
        DeliveryEntry, DeliveryEntry.id == escape(entry_id), DeliveryEntry.app_id == app_id
    )
    if entry and entry.shared_id and entry.headers is None:
        content = tx.one(_SHARED_CONTENT, shared_id=entry.shared_id)
        entry.claims, entry.headers, entry.body = content or NO_CONTENT
    return entry


def erase(tx: Transaction, app_id: str, entry_id: str) -> bool:
    """False if the app has no such entry. Other workflows' entries keep the content."""
    entry_id = escape(entry_id)
    found = tx.one(_SHARED_ID, app_id=app_id, id=entry_id)
    if found is None:
        return False
    if shared_id := found[0]:
        tx.lock(f"delivery {shared_id}")
    kept.drop(tx, entry_id)
    content = Content(*(tx.one(_ERASE, id=entry_id) or NO_CONTENT))
    tx.weigh(content.body or b"")  # SQLite writes zeros over every byte of the body.
    if shared_id and content.headers is not None:
        tx.run(_HAND_OVER, shared_id=shared_id, **content._asdict())
    return True


def delete_older_than(tx: Transaction, cutoff_ms: int, limit: int) -> int:
    """Oldest first. Ids sort by time, so this reads no more of the index than it deletes."""
    old = DeliveryEntry.id < lowest_uuid(cutoff_ms)
    oldest = DeliveryEntry.select(DeliveryEntry.id).where(old).order_by(DeliveryEntry.id)
    return tx.change(DeliveryEntry.delete().where(DeliveryEntry.id.in_(oldest.limit(limit))))

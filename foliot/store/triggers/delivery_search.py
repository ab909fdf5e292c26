"""Listing deliveries, newest first.

The index keeps each workflow's deliveries apart by outcome, so a rare one is found at once. A list
is merged from the newest of each such stretch.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from foliot.store.db.text import escape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.triggers import OUTCOMES, DeliveryEntry
from foliot.store.triggers.deliveries import Content, event_key

REPLAYS_SHOWN = 10

_NEXT_APP = Statement("""
    SELECT app_id FROM delivery_entry WHERE app_id > :after ORDER BY app_id LIMIT 1
""")
_NEXT_WORKFLOW = Statement("""
    SELECT workflow FROM delivery_entry WHERE app_id = :app_id AND workflow > :after
    ORDER BY workflow LIMIT 1
""")
_NEWEST_OF_ALL = Statement("""
    SELECT id FROM delivery_entry WHERE id < :before ORDER BY id DESC LIMIT :limit
""")
# Given `=` for `IN`, Postgres drops the column from ORDER BY, and may walk the primary key instead.
_NEWEST = Statement("""
    SELECT id FROM delivery_entry
    WHERE app_id IN (:app_id, :app_id) AND workflow = :workflow AND outcome = :outcome
      AND id < :before
    ORDER BY app_id DESC, id DESC LIMIT :limit
""")


# Written so that they offer no index, beside the one filter whose index is followed.
_EVERY_FILTER = " AND ".join(
    f"coalesce({name}, '') = coalesce(:{name}, {name}, '')"
    for name in ("workflow", "outcome", "run_uuid", "replay_of", "event_id")
)
_OF_RUN, _OF_SOURCE = (
    Statement(f"""
        SELECT id FROM delivery_entry
        WHERE {column} IN (:{column}, :{column}) AND id < :before AND app_id || '' = :app_id
          AND {_EVERY_FILTER}
        ORDER BY {column} DESC, id DESC LIMIT :limit
    """)
    for column in ("run_uuid", "replay_of")
)
# As a range, since `app_id =` would offer the index of all the app's entries.
_OF_EVENT = Statement(f"""
    SELECT id FROM delivery_entry
    WHERE event_id IN (:event_id, :event_id) AND (event_id, app_id, id) > (:event_id, :app_id, '')
      AND (event_id, app_id, id) < (:event_id, :app_id, :before) AND {_EVERY_FILTER}
    ORDER BY event_id DESC, app_id DESC, id DESC LIMIT :limit
""")
_REPLAYS = Statement("""
    SELECT id, at, outcome, run_uuid FROM delivery_entry WHERE replay_of IN (:id, :id)
    ORDER BY replay_of DESC, id DESC LIMIT :limit
""")
_OUTCOME = Statement("SELECT id, outcome FROM delivery_entry WHERE id = :id")
_OUTCOMES_OF_REPLAYS = Statement("SELECT id, outcome FROM delivery_entry WHERE replay_of = :id")
# An event is a duplicate only of a copy that took effect.
_EFFECTS = {"accepted", "applied", "deduplicated"}
_SUMMARY = [
    field for field in DeliveryEntry._meta.sorted_fields if field.name not in Content._fields
]
_AFTER_EVERY_ID = "z"
_ROWS_AT_A_TIME = 32


@dataclass(frozen=True, kw_only=True)
class DeliveryFilter:
    workflow: str | None = None
    outcome: str | None = None
    run_uuid: str | None = None
    event_id: str | None = None
    replay_of: str | None = None


class Replay(NamedTuple):
    id: str
    at: int
    outcome: str
    run_uuid: str | None


def page(
    tx: Transaction,
    app_ids: Sequence[str] | None,
    wanted: DeliveryFilter,
    *,
    before: str | None,
    limit: int,
) -> Iterator[tuple[DeliveryEntry, list[Replay]]]:
    """Of these apps, or of all. They are read as they are asked for, without their content."""
    ids: list[str] = []
    for statement, values in _stretches(tx, app_ids, wanted):
        rows = tx.run(statement, before=before or _AFTER_EVERY_ID, limit=limit, **values)
        ids = sorted([*ids, *(row[0] for row in rows)], reverse=True)[:limit]
    for at in range(0, len(ids), _ROWS_AT_A_TIME):
        query = DeliveryEntry.select(*_SUMMARY).order_by(DeliveryEntry.id.desc())
        entries = tx.select(query.where(DeliveryEntry.id.in_(ids[at : at + _ROWS_AT_A_TIME])))
        yield from zip(entries, replays_of(tx, entries), strict=True)


def replays_of(tx: Transaction, entries: Sequence[DeliveryEntry]) -> list[list[Replay]]:
    """The latest of each entry, newest first."""
    found = tx.read_each(_REPLAYS, [{"id": entry.id, "limit": REPLAYS_SHOWN} for entry in entries])
    return [[Replay(*row) for row in rows] for rows in found]


def event_took_effect(tx: Transaction, entry: DeliveryEntry) -> bool:
    """Through the sender's own request, or through any replay that stems from it."""

    def read(statement: Statement, ids: Iterable[str]) -> dict[str, str]:
        found = tx.read_each(statement, [{"id": each} for each in ids])
        return {row[0]: row[1] for rows in found for row in rows}

    # Not from the first alone, since an entry between that and this one may have been erased.
    sources = {entry.id, *filter(None, (entry.replay_of, entry.first_id))}
    outcomes = read(_OUTCOME, sources)
    while sources and _EFFECTS.isdisjoint(outcomes.values()):
        replays = read(_OUTCOMES_OF_REPLAYS, sources)
        sources = replays.keys() - outcomes.keys()
        outcomes |= replays
    return not _EFFECTS.isdisjoint(outcomes.values())


def _stretches(
    tx: Transaction, app_ids: Sequence[str] | None, wanted: DeliveryFilter
) -> Iterator[tuple[Statement, dict[str, str | None]]]:
    if app_ids is None and wanted == DeliveryFilter():
        yield _NEWEST_OF_ALL, {}
        return
    values = {name: escape(value) for name, value in vars(wanted).items()}
    values["event_id"] = wanted.event_id and event_key(wanted.event_id)
    narrow = {"run_uuid": _OF_RUN, "replay_of": _OF_SOURCE, "event_id": _OF_EVENT}
    statement = next((narrow[name] for name in narrow if values[name] is not None), None)
    for app_id in _each(tx, _NEXT_APP) if app_ids is None else app_ids:
        if statement:
            yield statement, {"app_id": app_id, **values}
            continue
        workflow = values["workflow"]
        for name in _each(tx, _NEXT_WORKFLOW, app_id=app_id) if workflow is None else [workflow]:
            for outcome in OUTCOMES if wanted.outcome is None else [wanted.outcome]:
                yield _NEWEST, {"app_id": app_id, "workflow": name, "outcome": outcome}


def _each(tx: Transaction, next_after: Statement, **values: str) -> Iterator[str]:
    """Every value of a column, with one look into the index for each."""
    name = ""
    while row := tx.one(next_after, after=name, **values):
        yield (name := row[0])


def siblings(tx: Transaction, entry: DeliveryEntry) -> list[DeliveryEntry]:
    """The entry of each workflow at its address, its own included."""
    if entry.shared_id is None:
        return [entry]
    query = DeliveryEntry.select(*_SUMMARY).where(DeliveryEntry.shared_id == entry.shared_id)
    return sorted(tx.select(query), key=lambda each: each.workflow)

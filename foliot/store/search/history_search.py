"""A run's history, or some kinds of event in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from foliot.store.db.text import escape
from foliot.store.db.transaction import Transaction
from foliot.store.models.runs import Event

_AT_A_TIME = 16


@dataclass(frozen=True, kw_only=True)
class EventFilter:
    type: Sequence[str] = ()
    step: str | None = None
    has_actor: bool | None = None


def events(tx: Transaction, run_id: int, wanted: EventFilter, after: int) -> Iterator[Event]:
    """Oldest first, and a few at a time, since an edit of the state keeps its whole patch."""
    query = Event.select().where(Event.run == run_id).order_by(Event.number).limit(_AT_A_TIME)
    if wanted.type:
        query = query.where(Event.type.in_([escape(each) for each in wanted.type]))
    if wanted.step is not None:
        query = query.where(Event.step == escape(wanted.step))
    if wanted.has_actor is not None:
        query = query.where(Event.actor.is_null(not wanted.has_actor))
    while True:
        part = tx.select(query.where(Event.number > after))
        yield from part
        if len(part) < _AT_A_TIME:
            return
        after = part[-1].number

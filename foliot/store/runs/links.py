"""The links that were given to a run's tasks."""

from typing import Any

from foliot.store.db.text import escape
from foliot.store.db.transaction import Transaction
from foliot.store.models.calls import Link
from foliot.store.models.runs import Signal


def add(tx: Transaction, **values: Any) -> None:
    tx.change(Link.insert(state="unused", **values))


def get(tx: Transaction, token: str) -> Link | None:
    return tx.get(Link, Link.token == escape(token))


def given_to(tx: Transaction, run_id: int, name: str) -> list[Link]:
    """Those that a step is sent because a wait depends on it."""
    query = Link.select().where(Link.run == run_id, Link.name == name, Link.state != "revoked")
    return tx.select(query.where(Link.item == -1, Link.call_number == 0))


def mark_used(tx: Transaction, link: Link) -> None:
    tx.change(Link.update(state="used").where(Link.token == link.token))


def revoke(tx: Transaction, run_id: int, name: str, item: int | None, from_call: int = 0) -> None:
    """Of one item, or of all with None. Signals that they gave, and no wait took, go with them."""
    which: Any = (Link.run == run_id) & (Link.name == name) & (Link.state != "revoked")
    which &= (Link.item >= 0 if item is None else Link.item == item) & (
        Link.call_number >= from_call
    )
    used = Link.select(Link.address).where(which, Link.state == "used")
    tx.change(Signal.delete().where(Signal.run == run_id, ~Signal.taken, Signal.address.in_(used)))
    tx.change(Link.update(state="revoked").where(which))

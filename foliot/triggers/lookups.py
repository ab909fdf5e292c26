"""Looking up addresses under /hooks, with one read for all the requests that arrive together."""

from dataclasses import dataclass, field
from typing import cast

import gevent
from gevent.event import AsyncResult

from foliot.fairness.owners import current_owner, outside_any_app
from foliot.store.db.database import Store
from foliot.store.triggers import hooks

_OWNER = outside_any_app("addresses")


@dataclass
class _Batch:
    addresses: set[str] = field(default_factory=set)
    found: "AsyncResult[dict[str, hooks.Found]]" = field(default_factory=AsyncResult)


class Lookups:
    """A read of its own would cost a delivery more than all its checks do.

    No request joins a read that has begun, so each sees every change committed before it came.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._gathering: _Batch | None = None

    def find(self, address: str) -> hooks.Found | None:
        if self._gathering is None:
            self._gathering = _Batch()
            # It starts once the event loop has been to every connection that was ready.
            gevent.spawn(self._read, self._gathering)
        self._gathering.addresses.add(address)
        return cast(dict[str, hooks.Found], self._gathering.found.get()).get(address)

    def _read(self, batch: _Batch) -> None:
        self._gathering = None
        current_owner.set(_OWNER)
        try:
            batch.found.set(self._store.look_up(lambda tx: hooks.find(tx, list(batch.addresses))))
        except Exception as error:
            batch.found.set_exception(error)

"""Pages of lists whose items an app can make large."""

from collections.abc import Callable, Iterator
from itertools import islice

from flask import Response

from foliot.api.base.context import services
from foliot.api.base.memory import large_reply
from foliot.api.base.paging import Page
from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.store.db.transaction import Transaction

Placed = tuple[Json, Json]
"""An item's position in its list, and its view."""


def large_page(page: Page, read: Callable[[Transaction], Iterator[Placed]]) -> Response:
    """`read` should be lazy: it is asked for one item more than the page sends."""

    def fill(tx: Transaction) -> tuple[list[Placed], list[Placed]]:
        placed = read(tx)
        taken = page.fill((each, len(jsontext.dump(each[1]).encode())) for each in placed)
        return taken, list(islice(placed, 1))

    def build() -> Json:
        taken, following = services().store.read(fill)
        return page.of(taken + following, lambda each: each[0], [view for _, view in taken])

    return large_reply(build)

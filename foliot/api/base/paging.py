"""Lists, and the cursors that page them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, TypeVar

from flask import Response, request
from marshmallow import Schema, fields, validate

from foliot.access.secrets.vault import CannotOpen, decrypt, encrypt
from foliot.api.base.context import reply, services
from foliot.api.base.memory import FULL_PAGE_BYTES
from foliot.api.base.schemas import ApiSchema, text
from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.errors import Invalid

T = TypeVar("T")

DEFAULT_PAGE_SIZE = 50
MAX_PAGE_SIZE = 500


class PageQuery(ApiSchema):
    limit = fields.Integer(
        load_default=DEFAULT_PAGE_SIZE, validate=validate.Range(1, MAX_PAGE_SIZE)
    )
    cursor = text(1000, load_default=None)


@cache
def page_of(item: type[Schema]) -> type[Schema]:
    members: dict[str, Any] = {
        "items": fields.List(fields.Nested(item), required=True),
        "next_cursor": fields.String(required=True, allow_none=True),
    }
    return type(f"{item.__name__}Page", (ApiSchema,), members)


@dataclass(frozen=True)
class Page:
    """A cursor is sealed to its list's address: it shows no row number, and fits no other list."""

    limit: int
    position: Json
    """Of the last item of the page before; None on the first page."""

    @classmethod
    def asked_for(cls, query: dict[str, Any]) -> "Page":
        if query["cursor"] is None:
            return cls(query["limit"], None)
        try:
            position = decrypt(
                services().vault.derived_key("cursors"), query["cursor"], request.path
            )
        except CannotOpen:
            raise Invalid.field("cursor", "is not a nextCursor of this list") from None
        return cls(query["limit"], jsontext.load(position.decode()))

    @property
    def fetch(self) -> int:
        """How many rows to ask for: one more tells whether there is another page."""
        return self.limit + 1

    def fill(self, sized: Iterable[tuple[T, int]]) -> list[T]:
        """The first of these, up to the limit or to the one that makes the page too large."""
        items, size = [], 0
        for item, item_bytes in islice(sized, self.limit):
            items.append(item)
            size += item_bytes
            if size > FULL_PAGE_BYTES:
                break
        return items

    def reply(
        self, rows: Sequence[T], position_of: Callable[[T], Json], items: Sequence[Json]
    ) -> Response:
        return reply(self.of(rows, position_of, items))

    def of(
        self, rows: Sequence[T], position_of: Callable[[T], Json], items: Sequence[Json]
    ) -> Json:
        """`items` are the views of the first of `rows`; there may be fewer than the limit."""
        items = items[: self.limit]
        cursor = None
        if len(rows) > len(items):
            position = jsontext.dump(position_of(rows[len(items) - 1])).encode()
            cursor = encrypt(services().vault.derived_key("cursors"), position, request.path)
        return {"items": items, "nextCursor": cursor}

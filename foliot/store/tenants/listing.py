"""What the lists of workspaces, members, invitations and apps have in common."""

import secrets
import string
from collections.abc import Sequence
from typing import Any

from peewee import Tuple

Position = Sequence[Any] | None
"""The sort key of the last row of the page before."""


def new_id(kind: str) -> str:
    """Random, so that an id says nothing about how many others there are."""
    alphabet = string.ascii_lowercase + string.digits
    return f"{kind}-{''.join(secrets.choice(alphabet) for _ in range(16))}"


def page(query: Any, key: Sequence[Any], after: Position, limit: int) -> Any:
    if after is not None:
        query = query.where(Tuple(*key) > Tuple(*after))
    return query.order_by(*key).limit(limit)

"""On whose behalf a piece of work is done."""

from contextvars import ContextVar
from typing import NamedTuple

Group = tuple[str, ...]
"""The start of an `Owner`: a workspace, an app in it, or a workflow of that app."""


class Owner(NamedTuple):
    workspace: str
    app: str = ""
    workflow: str = ""

    @property
    def groups(self) -> tuple[Group, Group, Group]:
        return self[:1], self[:2], self


def outside_any_app(name: str) -> Owner:
    """A duty or a caller, which gets the share of a workspace. No workspace's id has a space."""
    return Owner(f" {name}")


ANYONE = outside_any_app("anyone")
"""Owns a request until its credential or its address has been looked up."""

current_owner: ContextVar[Owner] = ContextVar("current_owner", default=ANYONE)
"""Of the running greenlet. Whatever it waits for, it waits for in this owner's turn."""

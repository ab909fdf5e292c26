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


def of_address(path: str) -> Owner:
    """Owns a request until it is known whose it is. The start of a path mostly names an app."""
    return outside_any_app("/".join(path.split("/", 3)[:3])[:100])


_SERVER = outside_any_app("server")

current_owner: ContextVar[Owner] = ContextVar("current_owner", default=_SERVER)
"""Of the running greenlet. Whatever it waits for, it waits for in this owner's turn."""

"""Workspaces and people."""

from typing import Any, TypedDict


class Workspace(TypedDict):
    id: str
    name: str
    memberCount: int
    ownerCount: int
    appCount: int


class Member(TypedDict):
    role: str
    userId: str
    actor: str
    issuer: str
    name: str | None
    email: str | None


class Invitation(TypedDict):
    id: str
    email: str
    role: str
    invitedBy: str
    createdAt: str
    expiresAt: str


class Me(TypedDict):
    id: str
    name: str | None
    email: str | None
    workspaces: list[dict[str, Any]]

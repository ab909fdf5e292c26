"""Workspaces and people."""

from collections.abc import Iterator
from typing import Literal, cast

from foliot_sdk.client.routes import listing, route
from foliot_sdk.client.transport import Transport, members, path_of
from foliot_sdk.replies import (
    App,
    Invitation,
    Me,
    Member,
    Workspace,
)

Role = Literal["viewer", "operator", "owner"]


class WorkspaceRoutes(Transport):
    @route
    def get_me(self) -> Me:
        return cast(Me, self.request("GET", "/me"))

    @listing
    def list_my_apps(self) -> Iterator[App]:
        return self.pages("/me/apps")

    @route
    def create_workspace(self, name: str, owner_email: str) -> Workspace:
        body = members(name=name, owner_email=owner_email)
        return cast(Workspace, self.request("POST", "/workspaces", json=body))

    @listing
    def list_workspaces(self, *, needs_owner: bool | None = None) -> Iterator[Workspace]:
        return self.pages("/workspaces", members(needs_owner=needs_owner))

    @listing
    def list_members(self, workspace_id: str) -> Iterator[Member]:
        return self.pages(path_of("workspaces", workspace_id, "members"))

    @route
    def set_role(self, workspace_id: str, user_id: str, role: Role) -> Member:
        path = path_of("workspaces", workspace_id, "members", user_id, "role")
        return cast(Member, self.request("PUT", path, json={"role": role}))

    @route
    def remove_member(self, workspace_id: str, user_id: str) -> None:
        self.request("DELETE", path_of("workspaces", workspace_id, "members", user_id))

    @route
    def invite(self, workspace_id: str, email: str, role: Role) -> Invitation:
        path = path_of("workspaces", workspace_id, "invitations")
        return cast(Invitation, self.request("POST", path, json={"email": email, "role": role}))

    @listing
    def list_invitations(self, workspace_id: str) -> Iterator[Invitation]:
        return self.pages(path_of("workspaces", workspace_id, "invitations"))

    @route
    def withdraw_invitation(self, workspace_id: str, invitation_id: str) -> None:
        self.request("DELETE", path_of("workspaces", workspace_id, "invitations", invitation_id))

"""Apps, their credentials, workspaces and people."""

from collections.abc import Iterator
from typing import Any, Literal, TypedDict, Unpack, cast

from foliot.sdk.replies import (
    App,
    AppHealth,
    AuditEntry,
    CreatedApp,
    Invitation,
    Me,
    Member,
    Workspace,
)
from foliot.sdk.transport import Transport, camel_case, members, path_of

Role = Literal["viewer", "operator", "owner"]


class AppSettings(TypedDict, total=False):
    handler_base_url: str | None
    description: str | None


class AdminCalls(Transport):
    def check_health(self) -> None:
        """Raises unless the server can work."""
        self.request("GET", "/health")

    def get_openapi(self) -> dict[str, Any]:
        return cast(dict[str, Any], self.request("GET", "/openapi.json"))

    def create_app(self, name: str, **settings: Unpack[AppSettings]) -> CreatedApp:
        return cast(CreatedApp, self.request("POST", "/apps", json=members(name=name, **settings)))

    def create_workspace_app(
        self, workspace_id: str, name: str, **settings: Unpack[AppSettings]
    ) -> CreatedApp:
        path = path_of("workspaces", workspace_id, "apps")
        return cast(CreatedApp, self.request("POST", path, json=members(name=name, **settings)))

    def list_apps(self) -> Iterator[App]:
        return self.pages("/apps")

    def get_app(self) -> App:
        return cast(App, self.request("GET", self._in_app()))

    def update_app(self, **settings: Unpack[AppSettings]) -> App:
        """None clears a setting."""
        body = {camel_case(name): value for name, value in settings.items()}
        return cast(App, self.request("PATCH", self._in_app(), json=body))

    def get_app_health(self) -> AppHealth:
        return cast(AppHealth, self.request("GET", self._in_app("health")))

    def rotate_api_key(self, reason: str) -> str:
        reply = self.request("POST", self._in_app("api-key", "rotate"), json={"reason": reason})
        return cast(str, reply["apiKey"])

    def reveal_signing_secret(self, reason: str) -> str:
        path = self._in_app("signing-secret", "reveal")
        return cast(str, self.request("POST", path, json={"reason": reason})["signingSecret"])

    def rotate_signing_secret(self, reason: str, *, rollover_seconds: int | None = None) -> str:
        """Returns when the old secret stops signing."""
        body = members(reason=reason, rollover_seconds=rollover_seconds)
        reply = self.request("POST", self._in_app("signing-secret", "rotate"), json=body)
        return cast(str, reply["rolloverEndsAt"])

    def list_audit(self) -> Iterator[AuditEntry]:
        return self.pages(self._in_app("audit"))

    def get_me(self) -> Me:
        return cast(Me, self.request("GET", "/me"))

    def list_my_apps(self) -> Iterator[App]:
        return self.pages("/me/apps")

    def create_workspace(self, name: str, owner_email: str) -> Workspace:
        body = members(name=name, owner_email=owner_email)
        return cast(Workspace, self.request("POST", "/workspaces", json=body))

    def list_workspaces(self, *, needs_owner: bool | None = None) -> Iterator[Workspace]:
        return self.pages("/workspaces", members(needs_owner=needs_owner))

    def list_members(self, workspace_id: str) -> Iterator[Member]:
        return self.pages(path_of("workspaces", workspace_id, "members"))

    def set_role(self, workspace_id: str, user_id: str, role: Role) -> Member:
        path = path_of("workspaces", workspace_id, "members", user_id, "role")
        return cast(Member, self.request("PUT", path, json={"role": role}))

    def remove_member(self, workspace_id: str, user_id: str) -> None:
        self.request("DELETE", path_of("workspaces", workspace_id, "members", user_id))

    def invite(self, workspace_id: str, email: str, role: Role) -> Invitation:
        path = path_of("workspaces", workspace_id, "invitations")
        return cast(Invitation, self.request("POST", path, json={"email": email, "role": role}))

    def list_invitations(self, workspace_id: str) -> Iterator[Invitation]:
        return self.pages(path_of("workspaces", workspace_id, "invitations"))

    def withdraw_invitation(self, workspace_id: str, invitation_id: str) -> None:
        self.request("DELETE", path_of("workspaces", workspace_id, "invitations", invitation_id))

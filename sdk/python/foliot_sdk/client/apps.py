"""The server and its apps."""

from collections.abc import Iterator
from typing import Any, TypedDict, Unpack, cast

from foliot_sdk.client.routes import listing, route
from foliot_sdk.client.transport import Transport, camel_case, members, path_of
from foliot_sdk.replies import (
    App,
    AppDetails,
    AppHealth,
    CreatedApp,
    NamedActor,
)


class AppSettings(TypedDict, total=False):
    handler_base_url: str | None
    description: str | None


class AppRoutes(Transport):
    @route
    def check_health(self) -> None:
        """Raises unless the server can work."""
        self.request("GET", "/health")

    @route
    def get_openapi(self) -> dict[str, Any]:
        return cast(dict[str, Any], self.request("GET", "/openapi.json"))

    @route
    def create_app(self, name: str, **settings: Unpack[AppSettings]) -> CreatedApp:
        return cast(CreatedApp, self.request("POST", "/apps", json=members(name=name, **settings)))

    @route
    def create_workspace_app(
        self, workspace_id: str, name: str, **settings: Unpack[AppSettings]
    ) -> CreatedApp:
        path = path_of("workspaces", workspace_id, "apps")
        return cast(CreatedApp, self.request("POST", path, json=members(name=name, **settings)))

    @listing
    def list_apps(self) -> Iterator[App]:
        return self.pages("/apps")

    @route
    def get_app(self) -> AppDetails:
        return cast(AppDetails, self.request("GET", self._in_app()))

    @route
    def update_app(self, **settings: Unpack[AppSettings]) -> App:
        """None clears a setting."""
        body = {camel_case(name): value for name, value in settings.items()}
        return cast(App, self.request("PATCH", self._in_app(), json=body))

    @route
    def get_app_health(self) -> AppHealth:
        return cast(AppHealth, self.request("GET", self._in_app("health")))

    @listing
    def list_actors(self, actor: str) -> Iterator[NamedActor]:
        """The name of the member or the scoped key that history knows by this id."""
        return self.pages(self._in_app("actors"), {"actor": actor})

"""The API's description of itself."""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from flask import Flask, Response, request
from flask_smorest import Api
from marshmallow import INCLUDE, fields

from foliot import __version__
from foliot.access.permissions import VIEW_API
from foliot.api.access import clerk_webhook
from foliot.api.base.context import reply, services
from foliot.api.base.describing import SECURITY_SCHEME
from foliot.api.base.routes import Routes
from foliot.api.base.schemas import ApiSchema
from foliot.common.jsontext import Json
from foliot.settings import Settings

routes = Routes("openapi", __name__)


def all_routes(settings: Settings) -> tuple[Routes, ...]:
    modules = pkgutil.walk_packages([str(Path(__file__).parent)], "foliot.api.")
    found = (getattr(import_module(module.name), "routes", None) for module in modules)
    left_out = None if settings.clerk_webhook_secret else clerk_webhook.routes
    return tuple(each for each in found if isinstance(each, Routes) and each is not left_out)


class _DescribedApi(Api):  # type: ignore[misc]
    DEFAULT_ERROR_RESPONSE_NAME = None

    def __init__(self, app: Flask) -> None:
        app.config.update(API_TITLE="Foliot", API_VERSION=__version__, OPENAPI_VERSION="3.1.0")
        super().__init__(app)
        credentials = "An operator token, a read-only token, an API key or a session token."
        self.spec.components.security_scheme(
            SECURITY_SCHEME, {"type": "http", "scheme": "bearer", "description": credentials}
        )
        converter = self.ma_plugin.converter
        converter.add_attribute_function(_portable_pattern)
        converter.add_attribute_function(_constant)
        converter.add_parameter_attribute_function(_never_null)
        # flask-smorest describes its own errors and pages, which no route uses.
        for unused in ("Error", "PaginationMetadata"):
            self.spec.components.schemas.pop(unused)


class OpenApiDocument(ApiSchema):
    class Meta:
        unknown = INCLUDE

    openapi = fields.String(required=True)


@routes.declare("GET", "/openapi.json", VIEW_API, {200: OpenApiDocument})
def get_openapi() -> Response:
    """Describe this server's routes in OpenAPI 3.1."""
    servers = {"servers": [{"url": request.script_root}]} if request.script_root else {}
    return reply(document(all_routes(services().settings)) | servers)


@cache
def document(described: tuple[Routes, ...]) -> Json:
    """Made when it is first asked for, so that a server starts sooner."""
    api = _DescribedApi(Flask("foliot", static_folder=None))
    for each in described:
        api.register_blueprint(each)
    return api.spec.to_dict()


def _portable_pattern(_converter: Any, _field: Any, ret: dict[str, Any], **_: Any) -> Json:
    """JSON Schema's patterns have no \\Z, and their $ means the same."""
    return {"pattern": ret["pattern"].replace(r"\Z", "$")} if "pattern" in ret else {}


def _constant(_converter: Any, field: Any, **_: Any) -> Json:
    return {"const": field.constant} if isinstance(field, fields.Constant) else {}


def _never_null(_converter: Any, _field: Any, ret: dict[str, Any], **_: Any) -> Json:
    """A query can leave a parameter out, but cannot say null."""
    schema = {name: value for name, value in ret["schema"].items() if value is not None}
    if isinstance(schema.get("type"), list):
        schema["type"] = schema["type"][0]
    return {"schema": schema}

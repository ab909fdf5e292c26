"""The API's description of itself."""

from typing import Any

from flask import Flask, Response, current_app
from flask_smorest import Api
from marshmallow import INCLUDE, fields

from foliot import __version__
from foliot.access.permissions import VIEW
from foliot.api.context import reply
from foliot.api.describing import SECURITY_SCHEME
from foliot.api.routes import Routes
from foliot.api.schemas import ApiSchema
from foliot.jsontext import Json

routes = Routes("openapi", __name__)

_EXTENSION = "foliot.openapi"


class DescribedApi(Api):  # type: ignore[misc]
    DEFAULT_ERROR_RESPONSE_NAME = None

    def __init__(self, app: Flask) -> None:
        app.config.update(API_TITLE="Foliot", API_VERSION=__version__, OPENAPI_VERSION="3.1.0")
        super().__init__(app)
        app.extensions[_EXTENSION] = self.spec
        credentials = "An operator token, a read-only token, an app key or a Clerk session token."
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


@routes.declare("GET", "/openapi.json", VIEW, {200: OpenApiDocument})
def get_openapi() -> Response:
    """Describe this server's routes in OpenAPI 3.1."""
    return reply(document(current_app))


def document(app: Flask) -> Json:
    return app.extensions[_EXTENSION].to_dict()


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

"""Declaring a route: who may call it, what it takes, and what it answers, all in one place."""

import re
from collections.abc import Callable, Mapping
from functools import cache, wraps
from typing import Any, NoReturn

from flask import Request, Response, request
from flask_smorest import Blueprint
from marshmallow import RAISE, Schema, ValidationError
from marshmallow.fields import List
from webargs.fields import DelimitedList
from webargs.flaskparser import FlaskParser

from foliot.access.permissions import Permission
from foliot.api.base import describing
from foliot.api.base.memory import body_to_parse
from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.errors import Invalid

View = Callable[..., Response]

APP = "/apps/<appId>"
WORKSPACE = "/workspaces/<workspaceId>"
RUN = f"{APP}/runs/<runId>"

_MAX_FIELDS_SHOWN = 20
_NO_QUERY = "This route takes no query string. Its options, if it has any, go in the body."


class _Parser(FlaskParser):
    DEFAULT_VALIDATION_STATUS = 400
    DEFAULT_UNKNOWN_BY_LOCATION = {"json": RAISE, "query": RAISE}  # noqa: RUF012

    def load_json(self, req: Request, schema: Schema) -> Json:
        body = body_to_parse(getattr(schema, "extra_body_bytes", 0))
        try:
            value = jsontext.parse(body) if body.strip() else {}
        except jsontext.InvalidJson as error:
            raise Invalid.field("body", f"is not JSON: {error}", code="invalid_json") from None
        if not isinstance(value, dict):
            raise Invalid.field("body", "must be a JSON object")
        return value

    def load_querystring(self, req: Request, schema: Schema) -> dict[str, Json]:
        """Left to itself, webargs keeps the first of a repeated name and drops the rest."""
        by_key = {field.data_key: field for field in schema.fields.values()}

        def value_of(name: str, values: list[str]) -> Json:
            if isinstance(by_key.get(name), DelimitedList):
                return ",".join(values)
            if isinstance(by_key.get(name), List):
                return values
            if len(set(values)) > 1:
                raise invalid_input({name: ["Must be given only once."]})
            return values[0]

        return {name: value_of(name, values) for name, values in req.args.lists()}

    def handle_error(self, error: ValidationError, *_: Any, **__: Any) -> NoReturn:
        [by_field] = error.messages_dict.values()
        raise invalid_input(by_field)


def invalid_input(messages: Any) -> Invalid:
    """From marshmallow's nested messages."""
    fields = dict(_flatten(messages, "")[:_MAX_FIELDS_SHOWN])
    summary = "; ".join(f"{name}: {problems[0].rstrip('.')}" for name, problems in fields.items())
    return Invalid(summary, fields)


def _flatten(messages: Any, name: str) -> list[tuple[str, list[str]]]:
    if not isinstance(messages, dict):
        return [(name[:200] or "body", [str(message) for message in messages])]
    return [
        entry
        for key, inner in messages.items()
        for entry in _flatten(inner, name if key == "_schema" else f"{name}.{key}".lstrip("."))
    ]


class Routes(Blueprint):  # type: ignore[misc]
    ARGUMENTS_PARSER = _Parser()

    def declare(
        self,
        method: str,
        rule: str,
        permission: Permission | None,
        replies: Mapping[int, describing.Content],
        *,
        body: type[Schema] | None = None,
        query: type[Schema] | None = None,
        errors: tuple[int, ...] = (),
    ) -> Callable[[View], View]:
        """A `permission` of None is for anyone. `errors` are those particular to the route.

        The view is given the rule's variables in snake case, and `body` and `query` as loaded.
        """
        # Or a cancel with ?dryRun=true would be a real one.
        refuses_query = method != "GET" and query is None and permission is not None

        names = [name for name, schema in (("query", query), ("body", body)) if schema]

        def register(view: View) -> View:
            @wraps(view)
            def call(*loaded: Any, **variables: str) -> Response:
                if refuses_query and request.args:
                    raise invalid_input({name: [_NO_QUERY] for name in request.args})
                return view(
                    **{_snake_case(name): value for name, value in variables.items()},
                    **dict(zip(names, loaded, strict=True)),
                )

            endpoint: Any = call
            if body:
                schema = body()  # Given the class, webargs would build one for each request.
                is_required = any(field.required for field in schema.fields.values())
                endpoint = self.arguments(schema, required=is_required)(endpoint)
            if query:
                endpoint = self.arguments(query(), location="query")(endpoint)
            operation = describing.operation(
                view.__name__,
                rule,
                permission,
                replies,
                errors,
                has_body=body is not None,
                has_query=query is not None or refuses_query,
            )
            endpoint = self.doc(**operation)(endpoint)
            endpoint.permission = permission
            endpoint.provide_automatic_options = False
            parameters = describing.path_parameters(rule)
            self.route(rule, methods=[method], parameters=parameters)(endpoint)
            return view

        return register


@cache
def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)

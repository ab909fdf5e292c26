"""From a route's declaration to its operation in the OpenAPI document."""

import re
from collections.abc import Iterable, Mapping
from http import HTTPStatus
from typing import Any

from marshmallow import Schema

from foliot.access.permissions import VIEW_API, Permission
from foliot.api.base.schemas import Problem
from foliot.common.jsontext import Json

SECURITY_SCHEME = "bearer"

Content = type[Schema] | str | None
"""Of a reply: JSON of this schema, text of this media type, or nothing."""

_ERRORS = {
    400: "The input is not valid.",
    401: "There is no valid credential.",
    403: "This kind of credential, or this role, may not do it.",
    404: "There is no such thing within the caller's reach.",
    408: "The body took too long to arrive.",
    409: "The present state does not allow it.",
    413: "The body is too large.",
    429: "Too many such requests are waiting. Try again shortly.",
    500: "It could not be done.",
    503: "The server cannot do its work for now. Try again shortly.",
}

_VARIABLES = {
    "appId": "The app's id, not its display name.",
    "userId": "Foliot's id for the person, from the list of members.",
    "keyId": "The key's id, from the list of keys. Never the key itself.",
    "workflowId": "The `id` in the workflow file.",
    "step": "The step's name.",
}

_WORKFLOW_FILE = {"type": "object", "required": ["id", "steps"], "description": "A workflow file."}
_EVENT = {"type": "object", "description": "An event, with its Svix signature in the headers."}
# The bodies that a view reads as bytes, by operation.
_RAW_BODIES: dict[str, dict[str, Json]] = {
    "registerWorkflow": {"application/yaml": _WORKFLOW_FILE, "application/json": _WORKFLOW_FILE},
    "receiveClerkEvent": {"application/json": _EVENT},
}


def path_parameters(rule: str) -> list[dict[str, Json]]:
    return [
        {"in": "path", "name": name}
        | ({"description": _VARIABLES[name]} if name in _VARIABLES else {})
        for name in re.findall(r"<(\w+)>", rule)
    ]


def who_may_call(permission: Permission | None) -> str:
    if permission is None:
        return "anyone"
    callers = {
        "operator token": permission.operator_token,
        "read-only token": permission.readonly_token,
        "app key": permission.app_key,
        f"{permission.role!s} role" if permission.operator_token else "any person": permission.role,
        f"key of scope {' or '.join(permission.scopes)}": permission.scopes,
    }
    return ", ".join(name for name, may in callers.items() if may)


def operation(
    name: str,
    rule: str,
    permission: Permission | None,
    replies: Mapping[int, Content],
    errors: Iterable[int],
    *,
    has_body: bool,
    has_query: bool,
) -> dict[str, Any]:
    """Beside what flask-smorest finds for itself: the summary, the query and a JSON body."""
    operation_id = re.sub("_([a-z])", lambda letter: letter[1].upper(), name)
    raw_body = _RAW_BODIES.get(operation_id)
    failures = {*errors, 503}
    if has_query:
        failures |= {400}
    if has_body or raw_body:
        failures |= {400, 408, 413}
    if permission is not None:
        failures |= {401}
        if "<" in rule:
            failures |= {403, 404}
        elif permission != VIEW_API:
            failures |= {403}

    responses = {status: _response(HTTPStatus(status).phrase, s) for status, s in replies.items()}
    responses |= {status: _response(_ERRORS[status], Problem) for status in sorted(failures)}
    described: dict[str, Any] = {
        "operationId": operation_id,
        "description": f"Who may call: {who_may_call(permission)}.",
        "security": [{SECURITY_SCHEME: []}] if permission else [],
        "responses": responses,
    }
    if raw_body:
        content = {media_type: {"schema": schema} for media_type, schema in raw_body.items()}
        described["requestBody"] = {"required": True, "content": content}
    return described


def _response(description: str, content: Content) -> dict[str, Any]:
    if content is None:
        return {"description": description}
    media_type, schema = (
        (content, {"type": "string"}) if isinstance(content, str) else ("application/json", content)
    )
    return {"description": description, "content": {media_type: {"schema": schema}}}

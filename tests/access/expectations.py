"""For every route: who may call it, a request that succeeds, and the status that it then gets."""

import json

from tests.access.scene import WORKFLOW

OWNERS = {"operator token", "owner"}
OPERATORS = OWNERS | {"operator role"}
MEMBERS = {"viewer", "operator role", "owner"}
PEOPLE = MEMBERS | {"outsider"}
KEYS = {"own key", "foreign key"}

ADMINS = {"operator token"}
SERVICES = {"operator token", "own key"}
APP_OWNERS = OWNERS | {"own key"}
APP_OPERATORS = OPERATORS | {"own key"}
APP_READERS = APP_OPERATORS | {"viewer", "read-only token"}
SIGNED_IN = APP_READERS | PEOPLE | KEYS
EVERYONE = SIGNED_IN | {"nobody", "bad token"}

A = "/apps/{appId}"
R = A + "/runs/{runId}"
F = A + "/workflows/{workflowId}"
W = "/workspaces/{workspaceId}"
REASON = {"reason": "a test"}


def _named(scene):
    return {"name": scene.unused_name}


def _attempt(scene):
    return {"attemptToken": scene.task["attemptToken"]}


def _completions(scene):
    return {"items": [{"taskId": scene.task["taskId"], **_attempt(scene)}]}


def _after_its_end(scene):
    scene.client.post(f"/runs/{scene.run_id}/cancel").expect(200)


ROUTES = {
    "GET /health": (EVERYONE, None, 200),
    "GET /metrics": (EVERYONE, None, 200),
    # No bearer token stands in for the signature, and none is asked for.
    "POST /webhooks/clerk": (EVERYONE, {}, 400),
    "GET /openapi.json": (SIGNED_IN, None, 200),
    "GET /runs": (SIGNED_IN, None, 200),
    "GET /runs/bulk-jobs": (SIGNED_IN, None, 200),
    "GET /deliveries": (SIGNED_IN, None, 200),
    "GET /runs/counts": (SIGNED_IN, None, 200),
    "GET /me": (PEOPLE, None, 200),
    "GET /me/apps": (PEOPLE, None, 200),
    "POST /apps": (ADMINS, _named, 201),
    "GET /apps": (ADMINS | KEYS | {"read-only token"}, None, 200),
    f"GET {A}": (APP_READERS, None, 200),
    f"PATCH {A}": (APP_OWNERS, {"description": "changed"}, 200),
    f"GET {A}/actors": (APP_READERS, None, 200),
    f"GET {A}/health": (APP_READERS, None, 200),
    f"POST {A}/api-key/rotate": (OWNERS, REASON, 200),
    f"POST {A}/signing-secret/reveal": (APP_OWNERS, REASON, 200),
    f"POST {A}/signing-secret/rotate": (APP_OWNERS, REASON, 200),
    f"POST {A}/keys": (OWNERS, {"name": "ci", "scope": "deploy"}, 201),
    f"GET {A}/keys": (OWNERS, None, 200),
    f"DELETE {A}/keys/{{keyId}}": (OWNERS, None, 204),
    f"GET {A}/audit": (APP_OWNERS, None, 200),
    f"GET {A}/trigger-secrets": (APP_OPERATORS, None, 200),
    f"PUT {A}/trigger-secrets/{{name}}": (APP_OPERATORS, {"value": "another secret"}, 204),
    f"DELETE {A}/trigger-secrets/{{name}}": (APP_OPERATORS, None, 204),
    f"GET {A}/workflows": (APP_READERS, None, 200),
    f"PUT {A}/workflows": (APP_OPERATORS, {"files": [json.dumps(WORKFLOW)]}, 200),
    f"GET {A}/schedules": (APP_READERS, None, 200),
    f"GET {A}/schedules/{{scheduleId}}": (APP_READERS, None, 200),
    f"PUT {A}/schedules/{{scheduleId}}": (
        APP_OPERATORS,
        {"workflow": "flow", "cron": "@daily"},
        200,
    ),
    f"DELETE {A}/schedules/{{scheduleId}}": (APP_OPERATORS, None, 204),
    f"GET {F}/limits": (APP_READERS, None, 200),
    f"GET {F}": (APP_READERS, None, 200),
    f"PUT {F}": (APP_OPERATORS, WORKFLOW | {"description": "changed"}, 201),
    f"DELETE {F}": (APP_OPERATORS, None, 204),
    f"POST {F}/steps/{{step}}/pause": (APP_OPERATORS, None, 200),
    f"POST {F}/steps/{{step}}/resume": (APP_OPERATORS, None, 200),
    f"POST {A}/runs": (APP_OPERATORS, {"workflow": "flow"}, 201),
    f"GET {A}/runs": (APP_READERS, None, 200),
    f"GET {R}": (APP_READERS, None, 200),
    f"GET {R}/history": (APP_READERS, None, 200),
    f"GET {R}/steps/{{step}}/calls": (APP_READERS, None, 200),
    f"GET {R}/steps/{{step}}/items": (APP_READERS, None, 200),
    f"GET {R}/steps/{{step}}/output": (APP_READERS, None, 200),
    f"POST {R}/cancel": (APP_OPERATORS, None, 200),
    f"POST {R}/redrive": (APP_OPERATORS, None, 200),
    f"POST {R}/rewind": (APP_OPERATORS, {"step": "work"}, 200),
    f"POST {R}/skip": (APP_OPERATORS, {"step": "work"}, 200),
    f"PATCH {R}/state": (APP_OPERATORS, {"patch": {"a": 1}}, 200),
    f"POST {R}/signals/{{name}}": (APP_OPERATORS, None, 202),
    f"DELETE {R}": (APP_OPERATORS, _after_its_end, 204),
    f"POST {A}/tasks/claim": (SERVICES, None, 200),
    f"POST {A}/tasks/complete": (SERVICES, _completions, 200),
    f"POST {A}/tasks/{{taskId}}/complete": (SERVICES, _attempt, 200),
    f"POST {A}/tasks/{{taskId}}/fail": (SERVICES, _attempt, 200),
    f"POST {A}/tasks/{{taskId}}/calls": (SERVICES, lambda s: _attempt(s) | {"calls": []}, 200),
    f"POST {A}/tasks/{{taskId}}/heartbeat": (SERVICES, _attempt, 200),
    f"POST {A}/bulk-jobs": (APP_OPERATORS, {"action": "cancel", "filter": {"step": "work"}}, 202),
    f"GET {A}/bulk-jobs": (APP_READERS, None, 200),
    f"GET {A}/bulk-jobs/{{jobId}}": (APP_READERS, None, 200),
    f"GET {A}/bulk-jobs/{{jobId}}/results": (APP_READERS, None, 200),
    f"POST {A}/bulk-jobs/{{jobId}}/cancel": (APP_OPERATORS, None, 200),
    f"GET {A}/deliveries": (APP_READERS, None, 200),
    f"GET {A}/deliveries/{{deliveryId}}": (APP_READERS, None, 200),
    f"POST {A}/deliveries/{{deliveryId}}/replay": (APP_OPERATORS, None, 200),
    f"DELETE {A}/deliveries/{{deliveryId}}": (APP_OPERATORS, None, 204),
    "GET /workspaces": (ADMINS, None, 200),
    "POST /workspaces": (ADMINS, {"name": "New", "ownerEmail": "new@example.com"}, 201),
    f"POST {W}/apps": (OPERATORS, _named, 201),
    f"GET {W}/members": (OWNERS, None, 200),
    f"PUT {W}/members/{{userId}}/role": (OWNERS, {"role": "operator"}, 200),
    f"DELETE {W}/members/{{userId}}": (OWNERS, None, 204),
    f"POST {W}/invitations": (OWNERS, {"email": "new@example.com", "role": "viewer"}, 201),
    f"GET {W}/invitations": (OWNERS, None, 200),
    f"DELETE {W}/invitations/{{invitationId}}": (OWNERS, None, 204),
}


def body_for(route, scene):
    body = ROUTES[route][1]
    return body(scene) if callable(body) else body

"""Which routes each scope allows, as rules about addresses, so that a new route is judged too."""

import re

_ALLOWED = {
    "start": r"GET (A)?/runs(?!/bulk-jobs).*|POST A/runs|POST A/runs/{runId}/signals/{name}",
    "work": r"POST A/tasks/.*",
    "deploy": r"\w+ A/workflows(/{workflowId})?|\w+ A/schedules.*",
}
SCOPES = ("read", *_ALLOWED)


def scopes_for(route, callers):
    """`callers` are the others who may call it."""
    if route == "GET /openapi.json" or "nobody" in callers:
        return set(SCOPES)
    short = route.replace("/apps/{appId}", "A")
    allowed = {scope for scope, rule in _ALLOWED.items() if re.fullmatch(rule, short)}
    shows_settings = short in ("GET /apps", "GET A")
    return allowed | ({"read"} if "read-only token" in callers and not shows_settings else set())

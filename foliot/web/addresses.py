"""Which paths belong to the API and to apps, and so are not free for a workflow file."""

HEALTH_PATH = "/health"
HOOKS = "/hooks/"
LINKS = "/@link/"
"""No trigger's path can hold an @."""
ALL_DELIVERIES = "/deliveries"
"""Release 0.1.0 let a file have this address, so the API takes only what no file answers."""
CONSOLE = "/console/"
SIGN_IN = f"{CONSOLE}oidc/sign-in"
SIGN_IN_CALLBACK = f"{CONSOLE}oidc/callback"
SIGN_OUT = f"{CONSOLE}oidc/sign-out"
_API_TREES = ("/apps", "/runs", "/workspaces", "/me", "/console")
_API_PATHS = ("/", HEALTH_PATH, "/metrics", "/openapi.json", "/webhooks/clerk")
_API_PREFIXES = tuple(f"{tree}/" for tree in _API_TREES)


def belongs_to_an_app(path: str) -> bool:
    """`/hooks/github` is free, since an app's addresses have a path after its id."""
    return path.startswith(HOOKS) and "/" in path.removeprefix(HOOKS)


def belongs_to_api(path: str, *, listen_only: bool) -> bool:
    if listen_only:
        return path == HEALTH_PATH
    return path in _API_PATHS or path in _API_TREES or path.startswith(_API_PREFIXES)

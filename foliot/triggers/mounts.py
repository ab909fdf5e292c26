"""Workflows at their addresses."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from foliot.engine.catalog import Version
from foliot.errors import StartupError
from foliot.plugin import AuthMode
from foliot.trigger_auth import Verifier, secrets_from_environ
from foliot.workflows.model import Trigger, Workflow

HEALTH_PATH = "/health"
_API_TREES = ("/apps", "/runs", "/workspaces", "/me", "/console")
_API_PATHS = (HEALTH_PATH, "/metrics", "/openapi.json", "/webhooks/clerk")
_API_PREFIXES = tuple(f"{tree}/" for tree in _API_TREES)


@dataclass(frozen=True)
class Mount:
    version: Version
    trigger: Trigger
    verifier: Verifier
    share: str | None = None

    @property
    def methods(self) -> Collection[str]:
        return self.verifier.mode.methods


def belongs_to_api(path: str, *, listen_only: bool) -> bool:
    if listen_only:
        return path == HEALTH_PATH
    return path in _API_PATHS or path in _API_TREES or path.startswith(_API_PREFIXES)


def check_addresses(workflows: Iterable[Workflow], *, listen_only: bool) -> None:
    owners: dict[str, str] = {}
    for workflow in workflows:
        if workflow.trigger is None:
            continue
        path = workflow.trigger.path
        if belongs_to_api(path, listen_only=listen_only):
            raise StartupError(
                f"workflow '{workflow.id}' cannot answer at '{path}', which belongs to the API. "
                "Give its trigger another path."
            )
        if owners.setdefault(path, workflow.id) != workflow.id:
            raise StartupError(
                f"path collision on '{path}' — workflow '{workflow.id}' "
                f"conflicts with '{owners[path]}'"
            )


def file_verifier(
    workflow_id: str, trigger: Trigger, modes: Mapping[str, AuthMode], environ: Mapping[str, str]
) -> Verifier:
    """Only a file given to the server may name environment variables."""
    mode = modes[trigger.auth_mode]
    secrets = secrets_from_environ(workflow_id, mode, trigger.auth_options, environ)
    return Verifier(mode, trigger.auth_options, [secrets])

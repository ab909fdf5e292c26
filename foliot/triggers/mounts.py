"""Workflows at their addresses."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from foliot.errors import StartupError
from foliot.extensions.trigger_auth import Verifier, secrets_from_environ
from foliot.plugin import AuthMode
from foliot.triggers.collisions import collisions
from foliot.web.addresses import HOOKS, belongs_to_an_app, belongs_to_api
from foliot.workflows.model.trigger import Trigger
from foliot.workflows.model.workflow import Workflow

if TYPE_CHECKING:  # `foliot validate` checks addresses, and starts faster without the store.
    from foliot.engine.catalog import Version


@dataclass(frozen=True)
class Mount:
    version: "Version"
    trigger: Trigger
    verifier: Verifier | str
    """Or why there can be none, for which every delivery is refused."""
    share: str | None = None

    @property
    def methods(self) -> Collection[str]:
        return ("POST",) if isinstance(self.verifier, str) else self.verifier.mode.methods

    @property
    def address(self) -> str:
        if self.share is None:
            return self.trigger.path
        return hook_address(self.version.app_id, self.trigger)


def hook_address(app_id: str, trigger: Trigger) -> str:
    return f"{HOOKS}{app_id}{trigger.path}"


def check_addresses(workflows: Iterable[Workflow], *, listen_only: bool) -> None:
    """For workflow files."""
    workflows = list(workflows)
    if problems := [*_address_problems(workflows, listen_only), *collisions(workflows)]:
        raise StartupError("\n".join(problems))


def _address_problems(workflows: Iterable[Workflow], listen_only: bool) -> Iterator[str]:
    for workflow in workflows:
        if workflow.trigger is None:
            continue
        path = workflow.trigger.path
        if belongs_to_api(path, listen_only=listen_only):
            yield (
                f"workflow '{workflow.id}' cannot answer at '{path}', which belongs to the API. "
                "Give its trigger another path."
            )
        elif belongs_to_an_app(path):
            yield (
                f"workflow '{workflow.id}' cannot answer at '{path}': addresses of the form "
                "/hooks/APP/PATH belong to workflows registered through the API. "
                "Give its trigger another path."
            )


def file_verifier(
    workflow_id: str, trigger: Trigger, modes: Mapping[str, AuthMode], environ: Mapping[str, str]
) -> Verifier:
    """Only a file given to the server may name environment variables."""
    mode = modes[trigger.auth_mode]
    secrets = secrets_from_environ(workflow_id, mode, trigger.auth_options, environ)
    return Verifier(mode, trigger.auth_options, [secrets])

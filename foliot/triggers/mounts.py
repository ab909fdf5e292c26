"""Workflows at their addresses."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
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


URL_CHECKS = ("GET", "HEAD")


@dataclass(frozen=True)
class Mount:
    """One address, and the workflows that answer at it."""

    versions: tuple["Version", ...]
    """In the order of their workflows' ids."""
    verifier: Verifier | str
    """Or why there can be none, for which every delivery is refused."""
    share: str | None = None
    """The workspace. None for the operator's files."""
    secrets_revision: int | None = None
    """Of the app's trigger secrets, if finding the address has read it."""
    by_operator: bool = True
    """Whether an operator wrote the `auth` block, and so any URL in it."""

    @cached_property
    def trigger(self) -> Trigger:
        """Of the first workflow. All agree on the address, `auth` and the manners."""
        trigger = self.versions[0].workflow.trigger
        assert trigger is not None
        return trigger

    @property
    def app_id(self) -> str:
        return self.versions[0].app_id

    @cached_property
    def address(self) -> str:
        return self.trigger.path if self.share is None else hook_address(self.app_id, self.trigger)

    @property
    def _defaults(self) -> AuthMode | type[AuthMode]:
        return AuthMode if isinstance(self.verifier, str) else self.verifier.mode

    @property
    def refusal_status(self) -> int:
        return self.trigger.manners.refusal_status or self._defaults.refusal_status

    @property
    def url_check(self) -> bool:
        asked = self.trigger.manners.url_check
        return self._defaults.url_check if asked is None else asked

    @cached_property
    def media_types(self) -> Collection[str]:
        more = sorted(self.trigger.manners.media_types)
        return dict.fromkeys([*self._defaults.media_types, *more])

    @cached_property
    def methods(self) -> Collection[str]:
        return dict.fromkeys([*self._defaults.methods, *(URL_CHECKS if self.url_check else ())])


def mount_files(
    versions: Iterable["Version"], verifiers: Mapping[str, Verifier]
) -> dict[str, Mount]:
    """By address. `verifiers` are by workflow."""
    by_path: defaultdict[str, list[Version]] = defaultdict(list)
    for version in sorted(versions, key=lambda version: version.workflow.id):
        if trigger := version.workflow.trigger:
            by_path[trigger.path].append(version)
    return {
        path: Mount(tuple(sharers), verifiers[sharers[0].workflow.id])
        for path, sharers in by_path.items()
    }


def hook_address(app_id: str, trigger: Trigger) -> str:
    return f"{HOOKS}{app_id}{trigger.path}"


def check_addresses(workflows: Iterable[Workflow], *, listen_only: bool) -> None:
    """For workflow files."""
    workflows = list(workflows)
    if problems := [*collisions(workflows), *_address_problems(workflows, listen_only)]:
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

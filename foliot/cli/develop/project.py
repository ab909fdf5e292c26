"""The folder that `foliot dev` runs: its workflows, and whether any file has changed."""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from foliot.extensions.registry import load_plugins
from foliot.extensions.trigger_auth import key_owner, key_pair_for, secret_names
from foliot.plugin import KeyPair
from foliot.triggers.mounts import check_addresses, file_verifier
from foliot.workflows.files import WorkflowFile, read_workflow_files
from foliot.workflows.model.trigger import Trigger

_CODE = (".py", ".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", ".go", ".rb", ".rs", ".php")
_WATCHED = (*_CODE, ".yaml", ".yml", ".json")
# A command that builds before it serves would otherwise restart itself for ever.
_BUILT = {"dist", "build", "out", "target"}
_NOT_SOURCE = ("__pycache__", "node_modules")


@dataclass(frozen=True)
class Workflows:
    files: list[WorkflowFile] = field(default_factory=list)
    secrets: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def sources(self) -> dict[Path, bytes]:
        return {file.path: file.source for file in self.files}

    def tasks(self) -> list[tuple[str, str, str]]:
        """The workflow, name and kind of each step that needs a function."""
        return [
            (file.workflow.id, name, step.dispatch)
            for file in self.files
            for name, step in file.workflow.steps.items()
            if step.dispatch
        ]


class Project:
    def __init__(self, folder: Path, instance: Path) -> None:
        self.folder = folder
        self._instance = instance.resolve()
        self._modes = load_plugins().auth_modes
        self._seen = dict(self._stamps())
        self.key_pairs: dict[str, KeyPair] = {}
        """Made up for senders that sign with a private key."""

    def read_workflows(self, secret_for: Callable[[str], str]) -> Workflows:
        """Raises `StartupError` for whatever in them would stop the server from starting."""
        apart = self.folder / "workflows"
        files = read_workflow_files([apart if apart.is_dir() else self.folder], self._modes)
        check_addresses((file.workflow for file in files), listen_only=False)
        secrets: dict[str, str] = {}
        for workflow in (file.workflow for file in files):
            if trigger := workflow.trigger:
                public = self._public_keys(trigger)
                for name in secret_names(trigger.auth_options).values():
                    secrets[name] = os.environ.get(name) or public.get(name) or secret_for(name)
                file_verifier(workflow.id, trigger, self._modes, secrets)
        return Workflows(files, secrets)

    def changes(self) -> set[Path]:
        """The files that were saved, made or removed since the last call."""
        before, self._seen = self._seen, dict(self._stamps())
        return {path for path, _ in before.items() ^ self._seen.items()}

    def is_code(self, file: Path, *, only_python: bool) -> bool:
        if only_python:
            return file.suffix == ".py"
        return file.suffix in _CODE and _BUILT.isdisjoint(file.relative_to(self.folder).parts)

    def send_command(self, workflows: Workflows) -> str | None:
        """For the starter's layout."""
        workflow, payload = self.folder / "workflow.yaml", self.folder / "payload.json"
        if workflow in workflows.sources and payload.exists():
            return shlex.join(["foliot", "send", str(workflow), str(payload)])
        return None

    def _public_keys(self, trigger: Trigger) -> Mapping[str, str]:
        owner, mode = key_owner(trigger), self._modes[trigger.auth_mode]
        pair = self.key_pairs.get(owner) or key_pair_for(mode, trigger.auth_options)
        # A key that the user has set, or that is fetched, is the real sender's.
        if pair is None or not pair.secrets or any(map(os.environ.get, pair.secrets)):
            return {}
        self.key_pairs[owner] = pair
        return pair.secrets

    def _stamps(self) -> Iterator[tuple[Path, tuple[int, int]]]:
        for parent, folders, names in os.walk(self.folder):
            folders[:] = [name for name in folders if self._holds_source(Path(parent, name))]
            for name in names:
                if name.lower().endswith(_WATCHED) and not name.startswith("."):
                    with suppress(OSError):
                        status = Path(parent, name).stat()
                        yield Path(parent, name), (status.st_mtime_ns, status.st_size)

    def _holds_source(self, folder: Path) -> bool:
        return not (
            folder.name.startswith(".")
            or folder.name in _NOT_SOURCE
            or os.path.exists(folder / "pyvenv.cfg")
            or folder.resolve() == self._instance
        )

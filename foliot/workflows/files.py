"""Finding and reading the workflow files that a command was given."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from foliot.errors import StartupError
from foliot.plugin import AuthMode
from foliot.workflows.loading.faults import InvalidWorkflow
from foliot.workflows.loading.loader import load_workflow
from foliot.workflows.loading.reading import checked_text
from foliot.workflows.loading.tree import MAX_FILE_BYTES
from foliot.workflows.model.display import one_line
from foliot.workflows.model.workflow import Workflow

_SUFFIXES = (".yaml", ".yml", ".json")
_MAX_INSPECTED_BYTES = 16 * 1024**2


@dataclass(frozen=True)
class WorkflowFile:
    path: Path
    source: bytes = field(repr=False)
    workflow: Workflow

    @property
    def warnings(self) -> list[str]:
        return [f"{shown(self.path)}: {warning}" for warning in self.workflow.warnings]


def read_workflow_files(
    paths: Iterable[Path], auth_modes: Mapping[str, AuthMode]
) -> list[WorkflowFile]:
    """Raises one `StartupError` that names every file at fault."""
    problems: list[str] = []
    by_id: dict[str, WorkflowFile] = {}
    for path in _distinct_files(paths, problems):
        with _noting_faults(path, problems):
            source = _read(path, MAX_FILE_BYTES + 1)
            file = WorkflowFile(path, source, load_workflow(source, auth_modes))
            first = by_id.setdefault(file.workflow.id, file)
            if first is not file:
                problems.append(
                    f"{shown(path)}: the id '{file.workflow.id}' is already used by "
                    f"{shown(first.path)}. Give each workflow its own."
                )
    if problems:
        raise StartupError("\n".join(problems))
    return list(by_id.values())


def read_texts(paths: Iterable[Path]) -> dict[Path, str]:
    """The same files, for a server to judge. Raises one `StartupError` for all that are no text."""
    problems: list[str] = []
    texts = {}
    for path in _distinct_files(paths, problems):
        with _noting_faults(path, problems):
            texts[path] = checked_text(_read(path, MAX_FILE_BYTES + 1))
    if problems:
        raise StartupError("\n".join(problems))
    return texts


def shown(path: Path) -> str:
    return one_line(str(path), 1000)


@contextmanager
def _noting_faults(path: Path, problems: list[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        problems.append(_cannot_read(path, error))
    except InvalidWorkflow as error:
        problems.append(f"{shown(path)}:\n{error}")


def _distinct_files(paths: Iterable[Path], problems: list[str]) -> Iterator[Path]:
    seen = set()
    for given in paths:
        try:
            files = list(_files_in(given)) if given.is_dir() else [given]
        except OSError as error:
            problems.append(_cannot_read(given, error))
            continue
        if not files:
            problems.append(
                f"{shown(given)}: this directory holds no workflow. Foliot looks for *.yaml, "
                "*.yml, *.json and */workflow.yaml."
            )
        for path in files:
            if (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                yield path


def _files_in(directory: Path) -> Iterator[Path]:
    for entry in sorted(directory.iterdir()):
        if entry.name.startswith("."):
            continue
        if os.path.isdir(entry):
            candidates = (entry / f"workflow{suffix}" for suffix in _SUFFIXES)
            yield from filter(os.path.lexists, candidates)
        elif entry.suffix.lower() in _SUFFIXES and not _is_other_json(entry):
            yield entry


def _is_other_json(path: Path) -> bool:
    """Sample payloads and tool settings often lie beside the workflows."""
    if path.suffix.lower() != ".json" or path.stem == "workflow":
        return False
    try:
        source = _read(path, _MAX_INSPECTED_BYTES)
    except OSError:
        return False
    try:
        document = json.loads(source)
    except (ValueError, RecursionError):
        return b'"steps"' not in source
    if not isinstance(document, dict):
        return True
    trigger = document.get("trigger")
    return not ("steps" in document or (isinstance(trigger, dict) and "auth" in trigger))


def _read(path: Path, limit: int) -> bytes:
    with path.open("rb") as file:
        return file.read(limit)


def _cannot_read(path: Path, error: OSError) -> str:
    return f"{shown(path)}: cannot be read: {error.strerror}"

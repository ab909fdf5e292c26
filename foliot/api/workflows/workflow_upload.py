"""Reading the workflow files in a request. An awkward one takes seconds, so a thread does it."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple
from weakref import WeakValueDictionary

from gevent.lock import Semaphore
from gevent.threadpool import ThreadPool

from foliot.api.base.context import raw_body, services
from foliot.errors import Invalid, RequestError
from foliot.fairness.budget import Budget
from foliot.fairness.owners import current_owner
from foliot.plugin import AuthMode
from foliot.web.wire import BodyRefused
from foliot.workflows.checker.checking import WITHOUT_BLOCKING
from foliot.workflows.loading.faults import InvalidWorkflow
from foliot.workflows.loading.loader import load_workflow
from foliot.workflows.loading.reading import source_text
from foliot.workflows.loading.tree import MAX_FILE_BYTES
from foliot.workflows.model.workflow import Workflow

_waiting = Budget(64)
_turns: WeakValueDictionary[str, Semaphore] = WeakValueDictionary()


class TooManyUploads(RequestError):
    status = 429
    code = "too_many_registrations"


class Upload(NamedTuple):
    workflow: Workflow
    source: str
    """As it was written."""
    secrets_fault: Invalid | None
    """It counts only if the workflow is to use the app's trigger secrets."""


def uploaded_workflow(app_id: str) -> Upload:
    """The request's body is the file."""
    loaded = _upload(app_id, _source())
    if isinstance(loaded, InvalidWorkflow):
        problems: dict[str, list[str]] = {}
        for fault in loaded.faults:
            problems.setdefault(fault.path or "body", []).append(fault.text)
        raise Invalid(str(loaded), problems, code="invalid_workflow")
    return loaded


def uploaded_workflows(app_id: str, texts: list[str]) -> list[Upload]:
    """One refusal names every file at fault."""
    problems: dict[int, list[str]] = {}
    by_id: dict[str, Upload] = {}
    for index, text in enumerate(texts):
        loaded = _upload(app_id, text.encode())
        if isinstance(loaded, InvalidWorkflow):
            problems[index] = str(loaded).splitlines()
        elif by_id.setdefault(loaded.workflow.id, loaded) is not loaded:
            problems[index] = [f"the id '{loaded.workflow.id}' is used by an earlier file too"]
    if problems:
        raise invalid_files(problems, "invalid_workflow")
    return list(by_id.values())


def invalid_files(problems: Mapping[int, list[str]], code: str) -> Invalid:
    fields = {f"files.{index}": each for index, each in problems.items()}
    lines = [f"{name}: {problem}" for name, each in fields.items() for problem in each]
    return Invalid("\n".join(["Nothing was changed.", *lines]), fields, code=code)


def _upload(app_id: str, source: bytes) -> Upload | InvalidWorkflow:
    modes = services().plugins.auth_modes
    # One that is too large is refused unread, and need not queue for that.
    loaded = _load(source, modes) if len(source) > MAX_FILE_BYTES else _queue(app_id, source, modes)
    if isinstance(loaded, InvalidWorkflow):
        return loaded
    trigger = loaded.trigger
    fault = services().receiver.hooks.secrets_fault(app_id, trigger) if trigger else None
    return Upload(loaded, source_text(source), fault)


def _source() -> bytes:
    try:
        return raw_body()
    except BodyRefused as refusal:
        if refusal.code == "payload_too_large":
            refusal.reason += f" A workflow file may be {MAX_FILE_BYTES // 1024} KiB at most."
        raise


def _queue(app_id: str, source: bytes, modes: Mapping[str, AuthMode]) -> Workflow | InvalidWorkflow:
    ticket = object()
    if not _waiting.take(current_owner.get(), ticket):
        raise TooManyUploads(
            f"This app holds its share of the {_waiting.total} workflow files that may wait to be "
            "read in a server process. Register fewer at once."
        )
    try:
        # Each app has one file in the thread's queue, so that apps take turns.
        with _turns.setdefault(app_id, Semaphore()):
            loaded: Workflow | InvalidWorkflow = _thread().apply(_load, (source, modes))
            return loaded
    finally:
        _waiting.release(ticket)


@cache
def _thread() -> ThreadPool:
    return ThreadPool(1)


def _load(source: bytes, modes: Mapping[str, AuthMode]) -> Workflow | InvalidWorkflow:
    # gevent prints whatever a thread raises, so a refusal travels back as a value.
    try:
        return load_workflow(source, modes, WITHOUT_BLOCKING)
    except InvalidWorkflow as error:
        return error

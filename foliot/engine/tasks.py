"""A task as the app receives it."""

from typing import NamedTuple, Protocol

from foliot import jsontext
from foliot.clock import format_time
from foliot.engine import fans
from foliot.engine.run import Run
from foliot.store.records import WHOLE_STEP, Handler, StepRecord, TaskRef
from foliot.store.transaction import Transaction


class Push(NamedTuple):
    """An attempt that is committed and ready to be sent."""

    ref: TaskRef
    run_uuid: str
    app_id: str
    task_id: str
    token: str
    timeout_seconds: float
    """How long to wait for the answer."""
    handler: Handler
    body: str


class Outlet(Protocol):
    """The process's means of sending pushes. Nothing is leased that has no slot."""

    holder: str

    def reserve(self, tx: Transaction, app_id: str, token: str, *, new_run: bool) -> bool: ...
    def send(self, push: Push) -> None: ...


def task_text(run: Run, step: StepRecord, version: int) -> str:
    """Stored JSON is spliced in as it is: parsing and writing it again would cost the most."""
    assert step.task is not None and step.task.deadline is not None
    record = run.record
    heartbeat = run.spec(step).heartbeat_seconds
    facts = jsontext.dump(
        {
            "taskId": step.task_id,
            "attempt": step.attempts,
            "attemptToken": step.task.token,
            "deadline": format_time(step.task.deadline),
            "appId": record.app_id,
            "workflow": record.workflow,
            "version": version,
            "runId": record.uuid,
            "step": step.name,
        }
        | ({"heartbeatSeconds": heartbeat} if heartbeat else {})
    )
    parts = _payloads(run, step)
    inputs = ",".join(f'"{name}":{parts["steps", name]}' for name in run.spec(step).depends_on)
    text = (
        f'{facts[:-1]},"params":{parts["params",]},"state":{parts["state",]},"inputs":{{{inputs}}}'
    )
    if step.item != WHOLE_STEP:
        text += f',"item":{run.input(step.name, step.item)},"index":{step.item}'
    return text + "}"


def _payloads(run: Run, step: StepRecord) -> dict[tuple[str, ...], str]:
    """By the start of the paths that lead into each."""
    parts: dict[tuple[str, ...], str] = {}
    if path := run.spec(step).for_each:
        holder = path.segments[: 2 if path.segments[0] == "steps" else 1]
        parts[holder] = fans.remainder(run, step.name, path)
    parts.setdefault(("state",), run.record.state)
    if ("params",) not in parts:
        parts["params",] = run.params
    for other in run.dependencies(step):
        if ("steps", other.name) not in parts:
            parts["steps", other.name] = run.output(other)
    return parts

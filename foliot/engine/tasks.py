"""A task as the app receives it."""

from dataclasses import dataclass
from typing import Protocol

from foliot import jsontext
from foliot.clock import format_time
from foliot.engine.run import Run
from foliot.store.records import Handler, StepRecord, TaskRef
from foliot.store.transaction import Transaction


@dataclass(frozen=True, slots=True)
class Push:
    """An attempt that is committed and ready to be sent."""

    ref: TaskRef
    run_uuid: str
    app_id: str
    task_id: str
    token: str
    timeout_seconds: float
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
    inputs = ",".join(f'"{other.name}":{run.output(other)}' for other in run.dependencies(step))
    return f'{facts[:-1]},"params":{record.params},"state":{record.state},"inputs":{{{inputs}}}}}'

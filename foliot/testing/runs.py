"""Runs and steps as a test sees them. Each attribute is read from the engine when it is used."""

from collections.abc import Mapping
from typing import Any, Unpack

from foliot_sdk import Client, Task, replies
from foliot_sdk.client.repairs import Items, RepairOptions


class Run:
    def __init__(self, client: Client, tasks: list[Task], run_id: str) -> None:
        self.id = run_id
        self._client = client
        self._tasks = tasks

    @property
    def json(self) -> replies.Run:
        return self._client.get_run(self.id)

    @property
    def status(self) -> str:
        return self.json["status"]

    @property
    def params(self) -> dict[str, Any]:
        return self.json["params"]

    @property
    def labels(self) -> dict[str, str]:
        return self.json["labels"]

    @property
    def state(self) -> dict[str, Any]:
        return self.json["state"]

    @property
    def error(self) -> replies.Failure | None:
        return self.json["error"]

    @property
    def output(self) -> Any:
        return self.json["output"]

    @property
    def undoing(self) -> replies.Undoing | None:
        return self.json["undoing"]

    @property
    def stored_signals(self) -> list[str]:
        """The names of those that no wait has taken, oldest first."""
        return [signal["name"] for signal in self.json["storedSignals"]]

    @property
    def history(self) -> list[dict[str, Any]]:
        return list(self._client.list_history(self.id))

    @property
    def steps(self) -> dict[str, "Step"]:
        return {name: Step(self._client, self._tasks, self, name) for name in self.json["steps"]}

    def signal(self, name: str, payload: Any = None, *, wait_id: str | None = None) -> None:
        self._client.signal_run(self.id, name, payload, wait_id=wait_id)

    # Each repair returns its plan and warnings. With `dry_run=True` that is all it does.

    def cancel(self, *, undo: bool = True, **options: Unpack[RepairOptions]) -> replies.Repaired:
        return self._client.cancel_run(self.id, undo=undo, **options)

    def redrive(
        self, *, drop_signals: bool = False, **options: Unpack[RepairOptions]
    ) -> replies.Repaired:
        return self._client.redrive_run(self.id, drop_signals=drop_signals, **options)

    def rewind(
        self,
        step: str,
        *,
        index: int | None = None,
        call: replies.CallRef | None = None,
        drop_signals: bool = False,
        **options: Unpack[RepairOptions],
    ) -> replies.Repaired:
        return self._client.rewind_run(
            self.id, step, index=index, call=call, drop_signals=drop_signals, **options
        )

    def skip(
        self,
        step: str,
        output: Any = None,
        *,
        index: Items | None = None,
        call: replies.CallRef | None = None,
        **options: Unpack[RepairOptions],
    ) -> replies.Repaired:
        return self._client.skip_step(self.id, step, output, index=index, call=call, **options)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and other.id == self.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        """pytest shows this beside a failed assertion, so it says what the run is held up by."""
        run = self.json
        steps = [
            f"{name}: {_summary(step)}"
            for name, step in run["steps"].items()
            if step["status"] not in ("pending", "completed", "skipped")
        ]
        status = "undoing" if run["undoing"] else run["status"]
        return "<{}>".format("; ".join([f"{run['workflow']} is {status}", *steps]))


class Step:
    def __init__(self, client: Client, tasks: list[Task], run: Run, name: str) -> None:
        self.name = name
        self._client = client
        self._tasks = tasks
        self._run = run

    @property
    def json(self) -> replies.Step:
        return self._run.json["steps"][self.name]

    @property
    def status(self) -> str:
        return self.json["status"]

    @property
    def output(self) -> Any:
        return self.json["output"]

    @property
    def undone(self) -> bool:
        return self.json["undone"]

    @property
    def attempts(self) -> int:
        return self.json["attempts"]

    @property
    def error(self) -> replies.Failure | None:
        return self.json["error"]

    @property
    def waiting(self) -> replies.Waiting | None:
        return self.json["waiting"]

    @property
    def items(self) -> list[replies.Item]:
        return list(self._client.list_items(self._run.id, self.name))

    @property
    def calls(self) -> list[replies.Call]:
        """In the order that they were first recorded."""
        return list(self._client.list_calls(self._run.id, self.name))

    def calls_of(self, index: int) -> list[replies.Call]:
        """Those of one item."""
        return list(self._client.list_calls(self._run.id, self.name, index=index))

    @property
    def tasks(self) -> list[Task]:
        """What the step was given, each time that it was sent, oldest first."""
        return [t for t in self._tasks if t.run_id == self._run.id and t.step == self.name]

    def complete(
        self,
        output: Any = None,
        *,
        state: Mapping[str, Any] | None = None,
        index: int | None = None,
    ) -> None:
        """Answer an attempt that is held or deferred."""
        task = self._latest(index)
        self._client.complete_task(task.id, task.attempt_token, output, state=state)

    def fail(self, message: str, *, retryable: bool = False, index: int | None = None) -> None:
        task = self._latest(index)
        self._client.fail_task(task.id, task.attempt_token, message, retryable=retryable)

    def _latest(self, index: int | None) -> Task:
        __tracebackhide__ = True
        step = self.json
        if index is None and step["items"]:
            raise AssertionError(f"step '{self.name}' has items. Say which, with index=.")
        tasks = [task for task in self.tasks if task.index == index]
        # The API would take a repeated answer for a retry, and ignore it.
        if not tasks or (step if index is None else self.items[index])["status"] != "running":
            raise AssertionError(f"{self!r} has no attempt out to answer.")
        return tasks[-1]

    def __repr__(self) -> str:
        return f"<{self.name}: {_summary(self.json)}>"


def _summary(step: replies.Step) -> str:
    reason = f" ({step['waiting']['reason']})" if step["waiting"] else ""
    error = f", {step['error']['message']}" if step["error"] else ""
    return step["status"] + reason + error

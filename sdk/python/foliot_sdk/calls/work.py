"""Calling a run's function, and turning a recorded call into what the step gets."""

import asyncio
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from foliot_sdk import values
from foliot_sdk.annotations import return_type
from foliot_sdk.calls import outputs
from foliot_sdk.calls.current import Call, running
from foliot_sdk.calls.journal import Journal, Pending
from foliot_sdk.exceptions import CallFailed
from foliot_sdk.running.outcomes import Failed, raised
from foliot_sdk.running.threads import off_the_loop

StandIns = Mapping[str, Callable[..., Any]]
"""By a call's name, what a test runs in place of its function."""


class Work:
    """A run's result, or its failure, goes among the journal's unsent entries."""

    def __init__(self, journal: Journal, stand_ins: StandIns) -> None:
        self._journal = journal
        self._stand_ins = stand_ins

    def do(self, call: Pending) -> None:
        read = self._reader(call)  # A type that cannot work is refused before the work is done.
        with self._inside(call) as function:
            output = function(*call.ask.args)
            if inspect.iscoroutine(output):
                output.close()
                self._journal.refuse(
                    f"{call.key} has an async function. Make the step async, and await task.run."
                )
            self._keep(call, output, read)

    async def do_async(self, call: Pending) -> None:
        read = self._reader(call)
        with self._inside(call) as function:
            if inspect.iscoroutinefunction(function):
                output = function(*call.ask.args)
            else:
                output = await off_the_loop(lambda: function(*call.ask.args))
            self._keep(call, await output if inspect.isawaitable(output) else output, read)

    def result(self, call: Pending) -> Any:
        """Always from the record, so that the first time and a replay cannot differ."""
        record = self._journal.records[call.key]
        if record["status"] == "failed":
            error = record["error"]
            raise CallFailed(call.key.name, call.key.n, error["class"], error["message"])
        if record.get("output") is None:  # Whatever its type, since a skip may give no output.
            return None
        try:
            return self._reader(call)(record["output"])
        except values.NOT_JSON as error:
            self._journal.refuse(
                f"the recorded output of {call.key} does not fit its return type: {error}. "
                "Correct the annotation and redrive the run, or rewind it to that call."
            )

    def _reader(self, call: Pending) -> values.Reader:
        try:
            annotation = call.ask.returns or return_type(call.ask.function)
        except (NameError, AttributeError):  # As with a name imported only for type checkers.
            annotation = Any
        try:
            return values.reader(annotation, by_name=True)
        except (TypeError, NameError) as error:
            self._journal.refuse(
                f"JSON cannot be read as the return type of {call.key}: {error}. "
                "Name another type with returns=, such as Any."
            )

    @contextmanager
    def _inside(self, call: Pending) -> Iterator[Callable[..., Any]]:
        journal, (name, n, _) = self._journal, call.key
        record = journal.records.get(call.key, {})
        call_id = record.get("id") or f"{journal.task.id}:{name}:{n}"
        token = running.set((journal.task, Call(call_id, name, n, record.get("attempts", 0) + 1)))
        try:
            yield self._stand_ins.get(name, call.ask.function)
        except BaseException as error:
            if journal.verdict or not _is_the_functions_own(error):
                raise
            self._keep_failure(call, error)
        finally:
            running.reset(token)

    def _keep(self, call: Pending, output: Any, read: values.Reader) -> None:
        try:
            plain = outputs.recorded(output, read)
        except outputs.Unfit as problem:
            self._journal.refuse(f"the output of {call.key} {problem}")
        self._journal.unsent[call.key] = call.key.entry | {"output": plain}

    def _keep_failure(self, call: Pending, error: BaseException) -> None:
        failure = raised(error, self._journal.task, f"{call.key} of ")
        if not isinstance(failure, Failed):
            self._journal.refuse(
                f"{call.key} raised Defer, which only a step can. "
                "To wait for something outside, use task.wait."
            )
        members = {
            "message": failure.message,
            "retryable": failure.retryable,
            "retryAfterSeconds": failure.retry_after,
        }
        self._journal.unsent[call.key] = call.key.entry | {"error": members} | call.members


def _is_the_functions_own(error: BaseException) -> bool:
    """Not an exit, and not the cancellation of the call itself."""
    if not isinstance(error, asyncio.CancelledError):
        return isinstance(error, Exception)
    try:
        task = asyncio.current_task()
    except RuntimeError:
        return True
    return not (task and task.cancelling())

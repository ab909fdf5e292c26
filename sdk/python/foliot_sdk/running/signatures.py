"""Checking a step's function when it is declared, and giving it typed parameters."""

import inspect
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, get_args, get_origin

from foliot_sdk import values
from foliot_sdk.annotations import resolved
from foliot_sdk.exceptions import Fail
from foliot_sdk.running.outcomes import StepFunction
from foliot_sdk.task import Task


def check(function: StepFunction, step: str) -> None:
    """Refuses only what could never have worked. A decorator may supply further arguments."""
    if not callable(function):
        raise TypeError(f"step '{step}' must be a function, not a {type(function).__name__}")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(f"step '{step}' yields. A step returns its output.")
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except (ValueError, NameError):  # As of some built-ins.
        return
    try:
        signature.bind(None)
    except TypeError as error:
        raise TypeError(
            f"step '{step}' is called with one argument, the task, which {signature} cannot "
            f"take ({error}). Write `def {step}(task)`, and read task.params there."
        ) from None
    with suppress(NameError):  # Its type may be defined further down the module.
        _params_reader(function, step)


def with_typed_params(function: StepFunction, step: str) -> StepFunction:
    """`task.params` has its type while the function runs. Hooks see the JSON."""
    if _annotation(function) is None:
        return function
    reader = cache(lambda: _params_reader(function, step))

    @contextmanager
    def typed(task: Task[Any]) -> Iterator[None]:
        given, read = task.params, reader()
        try:
            task.params = read(given) if read else given
        except values.NOT_JSON as error:
            hint = "" if task.index is None else ". An item's task leaves out the for_each list."
            raise Fail(f"the run's parameters do not fit step '{step}': {error}{hint}") from None
        try:
            yield
        finally:
            task.params = given

    async def awaited(task: Task[Any], rest: Awaitable[Any] | None = None) -> Any:
        with typed(task):
            return await (rest or function(task))

    def plain(task: Task[Any]) -> Any:
        with typed(task):
            output = function(task)
        return awaited(task, output) if inspect.isawaitable(output) else output

    return awaited if inspect.iscoroutinefunction(function) else plain


def _annotation(function: StepFunction) -> Any:
    """One that seems to be `Task[...]`. Any other is not even resolved."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (ValueError, NameError):
        return None
    for annotation in (parameter.annotation for parameter in parameters):
        if get_origin(annotation) is Task or (
            isinstance(annotation, str) and "Task[" in annotation
        ):
            return annotation
    return None


def _params_reader(function: StepFunction, step: str) -> values.Reader | None:
    annotation = _annotation(function)
    if annotation is None or get_origin(found := resolved(annotation, function)) is not Task:
        return None
    try:
        return values.reader(get_args(found)[0])
    except TypeError as error:
        raise TypeError(
            f"JSON cannot be read as the parameters of step '{step}': {error}"
        ) from None

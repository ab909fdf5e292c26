"""Reading the annotations of an app's functions, which may be strings or missing."""

import inspect
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from types import SimpleNamespace
from typing import Any, get_args, get_origin, get_type_hints


def return_type(function: Callable[..., Any]) -> Any:
    """Of the awaited result, if it has to be awaited. Raises NameError as `resolved` does."""
    if isinstance(inner := _innermost(function), type):
        return inner
    found = resolved(getattr(inner, "__annotations__", {}).get("return", Any), inner)
    return get_args(found)[-1] if get_origin(found) in (Awaitable, Coroutine) else found


def resolved(annotation: Any, function: Callable[..., Any]) -> Any:
    """Raises NameError if it names what the function's module does not have."""
    if isinstance(annotation, type):
        return annotation
    scope = getattr(_innermost(function), "__globals__", {})
    holder = SimpleNamespace(__annotations__={"it": annotation})
    return get_type_hints(holder, scope, {}, include_extras=True)["it"]


def _innermost(function: Any) -> Any:
    while isinstance(function := inspect.unwrap(function), partial):
        function = function.func
    is_object = not (inspect.isroutine(function) or isinstance(function, type))
    return type(function).__call__ if is_object and callable(function) else function

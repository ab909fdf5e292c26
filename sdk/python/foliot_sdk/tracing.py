"""Keeping an app's OpenTelemetry spans in the trace of the run that they work for."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

_HEADER = "traceparent"


def _is_in_use() -> bool:
    """An app that traces has imported it. Any other is spared the import."""
    return "opentelemetry.trace" in sys.modules


def continuing(traceparent: str | None) -> AbstractContextManager[None]:
    return _in_trace(traceparent) if traceparent and _is_in_use() else nullcontext()


@contextmanager
def _in_trace(traceparent: str) -> Iterator[None]:
    from opentelemetry import context, trace
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    found = TraceContextTextMapPropagator().extract({_HEADER: traceparent}, context.get_current())
    ours, theirs = (trace.get_current_span(c).get_span_context() for c in (found, None))
    # A web framework's instrumentation may have joined the trace already, with a span of its own.
    token = context.attach(context.get_current() if ours.trace_id == theirs.trace_id else found)
    try:
        yield
    finally:
        context.detach(token)


def headers() -> dict[str, str]:
    """For a request to the API, so that a run joins the trace of whatever starts it."""
    carrier: dict[str, str] = {}
    if _is_in_use():
        from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

        TraceContextTextMapPropagator().inject(carrier)
    return {_HEADER: carrier[_HEADER]} if carrier else {}

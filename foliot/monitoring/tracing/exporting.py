"""Hands spans to OpenTelemetry once their change is committed. It needs the otel extra."""

import logging
import secrets
from functools import partial

import gevent
from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import SERVICE_NAME, OTELResourceDetector, Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.sampling import Decision
from opentelemetry.sdk.util.instrumentation import InstrumentationScope

from foliot import __version__
from foliot.common import traces
from foliot.engine.run.saving import StoredRun
from foliot.engine.run.tracing import Tracing
from foliot.monitoring.tracing import spans
from foliot.store.db.transaction import Transaction

FLUSH_SECONDS = 2
"""How long a process that stops waits for the collector."""
_NANOSECONDS_IN_A_MS = 1_000_000
_SCOPE = InstrumentationScope("foliot", __version__)


def _without_the_header(record: logging.LogRecord) -> bool:
    record.msg, record.args = "an OTEL_* variable has a header that is not name=value", ()
    return True


# It would log a header that it cannot read, and such a header is usually a key.
logging.getLogger("opentelemetry.util.re").addFilter(_without_the_header)


class Exporter(Tracing):
    """Spans wait in a bounded queue for a greenlet of their own, so no run waits for them."""

    def __init__(self) -> None:
        ours = Resource.create({SERVICE_NAME: "foliot", "service.version": __version__})
        self._resource = ours.merge(OTELResourceDetector().detect())
        self._sampler = TracerProvider(shutdown_on_exit=False).sampler
        self._queue = BatchSpanProcessor(OTLPSpanExporter())

    def close(self) -> None:
        gevent.spawn(self._queue.shutdown).join(FLUSH_SECONDS)

    def of_new_run(self, given: str | None, run_uuid: str, parent_uuid: str | None) -> str:
        """Sampling is decided here, once, so that every process agrees."""
        if given and parent_uuid:
            return str(traces.Context.of(given)._replace(span_id=traces.span_id(parent_uuid)))
        own = traces.Context(secrets.token_hex(16), traces.span_id(run_uuid), "00")
        context = traces.Context.of(given) if given else own
        caller = trace.NonRecordingSpan(_otel(context, is_remote=True))
        above = trace.set_span_in_context(caller, Context()) if given else Context()
        decision = self._sampler.should_sample(above, int(context.trace_id, 16), "run").decision
        flags = int(context.flags, 16) & ~1 | (decision is Decision.RECORD_AND_SAMPLE)
        return str(context._replace(flags=f"{flags:02x}"))

    def of_attempt(self, of_run: str, token: str) -> str:
        context = traces.Context.of(of_run)
        return (
            str(context._replace(span_id=traces.span_id(token))) if context.is_sampled else of_run
        )

    def note_change(self, tx: Transaction, stored: StoredRun) -> None:
        of_run = stored.run.record.traceparent
        context = traces.Context.of(of_run) if of_run else None
        if context and context.is_sampled and (ended := list(spans.ended(stored, context))):
            tx.on_commit(partial(self._export, context, ended))

    def _export(self, context: traces.Context, ended: list[spans.Span]) -> None:
        for span in ended:
            parent = _otel(context._replace(span_id=span.parent_id)) if span.parent_id else None
            error = span.attributes.get("error.type")
            self._queue.on_end(
                ReadableSpan(
                    span.name,
                    _otel(context._replace(span_id=span.id)),
                    parent,
                    self._resource,
                    {name: value for name, value in span.attributes.items() if value is not None},
                    status=trace.Status(trace.StatusCode["ERROR" if error else "UNSET"]),
                    start_time=min(span.start, span.end) * _NANOSECONDS_IN_A_MS,
                    end_time=span.end * _NANOSECONDS_IN_A_MS,
                    instrumentation_scope=_SCOPE,
                )
            )


def _otel(context: traces.Context, *, is_remote: bool = False) -> trace.SpanContext:
    trace_id, span_id, flags = (int(part, 16) for part in context)
    return trace.SpanContext(trace_id, span_id, is_remote, trace.TraceFlags(flags))

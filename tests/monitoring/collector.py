"""A receiver of OTLP over HTTP, on loopback."""

import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.handler import PATIENCE


@dataclass
class Span:
    name: str
    trace_id: str
    id: str
    parent_id: str
    seconds: float
    is_error: bool
    attributes: dict


def _values(attributes):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in attributes}


def _spans(request):
    for resource in request.resource_spans:
        for span in (span for scope in resource.scope_spans for span in scope.spans):
            yield Span(
                span.name,
                *(ids.hex() for ids in (span.trace_id, span.span_id, span.parent_span_id)),
                (span.end_time_unix_nano - span.start_time_unix_nano) / 1e9,
                span.status.code == span.status.STATUS_CODE_ERROR,
                _values(resource.resource.attributes) | _values(span.attributes),
            )


class Collector:
    def __init__(self):
        self.spans, self.bodies, self.headers = [], b"", {}
        self.answering = threading.Event()
        """Clear it, and requests get no answer."""
        self.answering.set()
        self._changed = threading.Condition()
        collector = self

        class Requests(BaseHTTPRequestHandler):
            def do_POST(self):
                assert self.path == "/v1/traces"
                collector._take(self.rfile.read(int(self.headers["Content-Length"])), self.headers)
                collector.answering.wait()
                self.send_response(200)
                self.send_header("Content-Length", "0")
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Requests)
        self._server.handle_error = lambda *_: None  # A server that has stopped hangs up.
        self.environ = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{self._server.server_port}",
            "OTEL_BSP_SCHEDULE_DELAY": "20",
        }
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def _take(self, body, headers):
        with self._changed:
            self.bodies += body
            self.headers = headers
            self.spans += _spans(ExportTraceServiceRequest.FromString(body))
            self._changed.notify_all()

    def wait_for(self, count):
        with self._changed:
            assert self._changed.wait_for(lambda: len(self.spans) >= count, PATIENCE), self.spans
        return list(self.spans)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()

"""A real handler on loopback, which keeps its own log of what it was sent."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PATIENCE = 30


@dataclass
class Received:
    path: str
    headers: dict
    body: bytes

    @property
    def task(self):
        return json.loads(self.body)


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request, client_address):
        """A server that was killed hangs up, which is no fault of the handler's."""


class Handler:
    """Set `respond` to a function from a task to a JSON body, or to (status, body, headers)."""

    def __init__(self):
        self.respond = lambda task: None
        self.received = []
        self.released = threading.Event()
        """For `respond` to wait on. It is set at the latest when the handler closes."""
        self._changed = threading.Condition()
        handler = self

        class Requests(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                status, answer, headers = handler._take(
                    Received(self.path, dict(self.headers), body)
                )
                with suppress(OSError):
                    self.send_response(status)
                    for name, value in {"Content-Length": len(answer), **headers}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(answer)

            def log_message(self, *_):
                pass

        self._server = _Server(("127.0.0.1", 0), Requests)
        self.url = f"http://127.0.0.1:{self._server.server_port}/tasks"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def _take(self, received):
        task = received.task
        with self._changed:
            self.received.append(received)
            self._changed.notify_all()
        result = self.respond(task)
        status, body, headers = result if isinstance(result, tuple) else (200, result, {})
        if not isinstance(body, bytes):
            body = b"" if body is None else json.dumps(body).encode()
        return status, body, headers

    @property
    def tasks(self):
        return [received.task for received in self.received]

    def wait_for(self, count):
        """The tasks so far, once there are at least this many."""
        with self._changed:
            assert self._changed.wait_for(lambda: len(self.received) >= count, PATIENCE), self.tasks
        return self.tasks

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.released.set()
        self._server.shutdown()
        self._server.server_close()

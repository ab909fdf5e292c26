"""Calling the application for one request, with gunicorn's hooks, access log and request count."""

from datetime import datetime
from typing import Any
from wsgiref.types import WSGIEnvironment

from foliot.server.connections import environment
from foliot.server.connections.request import Request
from foliot.server.connections.response import Response


class Gateway:
    def __init__(self, worker: Any) -> None:
        self._worker = worker
        # Each look at gunicorn's settings is a failed attribute lookup and two calls.
        self._pre_request = worker.cfg.pre_request
        self._post_request = worker.cfg.post_request
        self.keepalive: int = worker.cfg.keepalive

    def call(self, connection: WSGIEnvironment, request: Request, response: Response) -> None:
        worker, began = self._worker, datetime.now()
        environ: WSGIEnvironment = {}
        try:
            self._pre_request(worker, request)
            environ = environment.of_request(connection, request, response)
            self._count_request()
            if not self.keepalive:
                response.force_close()
            pieces = worker.wsgi(environ, response.start_response)
            try:
                for piece in pieces:
                    response.write(piece)
                response.close()
            finally:
                worker.log.access(response, request, environ, datetime.now() - began)
                if hasattr(pieces, "close"):
                    pieces.close()
        finally:
            try:
                self._post_request(worker, request, environ, response if environ else None)
            except Exception:
                worker.log.exception("Exception in post_request hook")

    def _count_request(self) -> None:
        worker = self._worker
        worker.nr += 1
        if worker.nr >= worker.max_requests and worker.alive:
            worker.log.info("Autorestarting worker after current request.")
            worker.alive = False

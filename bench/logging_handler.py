"""A handler that keeps a log of its pushes, on a thread of this process."""

import asyncio
import json
import threading
import time
from collections import namedtuple
from contextlib import closing, contextmanager

from bench.foliot_server import PATIENCE_SECONDS
from bench.handler import NoOp

Push = namedtuple("Push", "task_id from_port")


class Log:
    def __init__(self):
        self.pushes = []
        self.is_answering = True
        self.port = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/"

    def ports_among(self, sockets):
        """Of those that are connected to this handler."""
        return [each.laddr.port for each in sockets if each.raddr and each.raddr.port == self.port]

    def wait_for_pushes(self, count):
        give_up_at = time.monotonic() + PATIENCE_SECONDS
        while len(self.pushes) < count:
            assert time.monotonic() < give_up_at, f"{len(self.pushes)} of {count} pushes came"
            time.sleep(0.01)


@contextmanager
def logging_handler():
    log = Log()

    class Logging(NoOp):
        def message_received(self, head, body):
            if log.is_answering:
                super().message_received(head, body)
            _, port = self.transport.get_extra_info("peername")
            log.pushes.append(Push(json.loads(body)["taskId"], port))

    with closing(asyncio.new_event_loop()) as loop:
        server = loop.run_until_complete(loop.create_server(Logging, "127.0.0.1", 0, backlog=1024))
        log.port = server.sockets[0].getsockname()[1]
        thread = threading.Thread(target=loop.run_forever)
        thread.start()
        try:
            yield log
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            server.close()

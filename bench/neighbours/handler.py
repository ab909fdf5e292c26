"""The busy apps' handler, a process of its own. It keeps only the two ends of each task."""

import asyncio
import re

from bench.http import content_length, serve
from bench.neighbours.answers import answer, delay_seconds

_END_BYTES = 1024
_STEP = re.compile(rb'"step":"(\w+)"')
_INDEX = re.compile(rb'"index":(\d+)')


class Handler(asyncio.Protocol):
    """Foliot sends a connection's next push only after the answer to its last."""

    def connection_made(self, transport):
        self._transport = transport
        self._expect_push()

    def _expect_push(self):
        self._head = self._first = self._last = b""
        self._length, self._received = None, 0

    def data_received(self, data):
        if self._length is None:
            self._head += data
            head, blank_line, data = self._head.partition(b"\r\n\r\n")
            if not blank_line:
                return
            self._length = content_length(head)
        self._received += len(data)
        self._first += data[: _END_BYTES - len(self._first)]
        self._last = (self._last + data[-_END_BYTES:])[-_END_BYTES:]
        if self._received >= self._length:
            self._task_received()
            self._expect_push()

    def _task_received(self):
        step = _STEP.search(self._first)[1].decode()
        index = _INDEX.search(self._last) or _INDEX.search(self._first)
        task = step, index and int(index[1]), self._length
        asyncio.get_running_loop().call_later(delay_seconds(step), self._reply, task)

    def _reply(self, task):
        if not self._transport.is_closing():
            body = answer(*task)
            head = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % len(body)
            self._transport.write(head + body)


if __name__ == "__main__":
    asyncio.run(serve(Handler, backlog=2048))

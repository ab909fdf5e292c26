"""The handler: answers every push at once, with nothing. It runs as a process of its own."""

import asyncio

from bench.http import Messages, serve

_DONE = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"


class NoOp(Messages):
    def message_received(self, head, body):
        self.transport.write(_DONE)


if __name__ == "__main__":
    asyncio.run(serve(NoOp, backlog=1024))

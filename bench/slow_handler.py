"""A handler that answers at once, except at /slow. GET tells how many pushes it has seen."""

import asyncio
import json
import random
from collections import Counter

from bench.http import Messages, serve

SLOW_SECONDS = (1, 5)

_pushes = Counter(held=0, answered=0)


class Handler(Messages):
    def message_received(self, head, body):
        if head.startswith(b"GET"):
            self._reply(json.dumps(_pushes).encode())
            return
        _pushes["held"] += 1
        if head.startswith(b"POST /slow"):
            asyncio.get_running_loop().call_later(random.uniform(*SLOW_SECONDS), self._answer)
        else:
            self._answer()

    def _answer(self):
        _pushes["held"] -= 1
        _pushes["answered"] += 1
        self._reply(b"")

    def _reply(self, body):
        self.transport.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))


if __name__ == "__main__":
    asyncio.run(serve(Handler, backlog=2048))

"""Just enough HTTP, on asyncio protocols, that the load takes little CPU from what it measures."""

import asyncio
import re
from contextlib import closing, contextmanager

_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


def content_length(head):
    length = _LENGTH.search(head)
    return int(length[1]) if length else 0


class Messages(asyncio.Protocol):
    """Splits a connection into messages that have a Content-Length."""

    def connection_made(self, transport):
        self.transport = transport
        self._buffer = b""

    def data_received(self, data):
        self._buffer += data
        while (end := self._buffer.find(b"\r\n\r\n")) >= 0:
            total = end + 4 + content_length(self._buffer[:end])
            if len(self._buffer) < total:
                return
            message, self._buffer = self._buffer[:total], self._buffer[total:]
            self.message_received(message[:end], message[end + 4 :])

    def message_received(self, head, body):
        raise NotImplementedError


class Connection(Messages):
    @classmethod
    async def open(cls, port):
        _, connection = await asyncio.get_running_loop().create_connection(cls, "127.0.0.1", port)
        return connection

    async def request(self, method, path, body=b"", headers=None):
        """Returns the status and the body."""
        lines = "".join(f"{name}: {value}\r\n" for name, value in (headers or {}).items())
        head = (
            f"{method} {path} HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n{lines}\r\n"
        )
        self._answer = asyncio.get_running_loop().create_future()
        self.transport.write(head.encode() + body)
        return await self._answer

    def message_received(self, head, body):
        self._answer.set_result((int(head[9:12]), body))

    def connection_lost(self, error):
        if hasattr(self, "_answer") and not self._answer.done():
            self._answer.set_exception(ConnectionError("the server hung up"))


@contextmanager
def one_at_a_time(port, send):
    """Yields a plain function that awaits `send(connection)`, always on the same connection."""
    with closing(asyncio.new_event_loop()) as loop:
        connection = loop.run_until_complete(Connection.open(port))
        try:
            yield lambda: loop.run_until_complete(asyncio.wait_for(send(connection), 60))
        finally:
            connection.transport.close()
            loop.run_until_complete(asyncio.sleep(0))


async def serve(protocol, backlog, tls=None):
    """On a free loopback port, which it prints."""
    loop = asyncio.get_running_loop()
    server = await loop.create_server(protocol, "127.0.0.1", 0, backlog=backlog, ssl=tls)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()

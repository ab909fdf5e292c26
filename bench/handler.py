"""The handler: answers every push at once, with nothing. It runs as a process of its own."""

import asyncio

from bench.http import Messages

_DONE = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"


class NoOp(Messages):
    def message_received(self, head, body):
        self.transport.write(_DONE)


async def main():
    server = await asyncio.get_running_loop().create_server(NoOp, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())

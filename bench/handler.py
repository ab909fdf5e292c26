"""The handler: answers every push at once, with nothing. It runs as a process of its own."""

import asyncio
import ssl
import sys

from bench.http import Messages, serve

_DONE = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"


class NoOp(Messages):
    def message_received(self, head, body):
        self.transport.write(_DONE)


def main(certificate=None):
    """With a certificate it speaks HTTPS."""
    tls = None
    if certificate:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate)
    asyncio.run(serve(NoOp, backlog=1024, tls=tls))


if __name__ == "__main__":
    main(*sys.argv[1:])

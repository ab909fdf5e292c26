"""A loopback server whose paths name the ways in which a handler can answer."""

import gzip
import queue
import socket
import struct
import threading
import time
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

OK = b"HTTP/1.1 200 OK\r\n"
GZIP_START = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
EMPTY_DEFLATE_BLOCK = b"\0\0\0\xff\xff"


def whole(body, status=200, headers=b""):
    return b"HTTP/1.1 %d X\r\n%bContent-Length: %d\r\n\r\n%b" % (status, headers, len(body), body)


ANSWERS = {
    "/": whole(b"done", headers=b"Set-Cookie: a=b\r\n"),
    "/empty": b"HTTP/1.1 204 No Content\r\n\r\n",
    "/hints": b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + whole(b"after the hints"),
    "/redirect": whole(b"moved", 307, b"Location: /\r\n"),
    "/bad-redirect": whole(b"moved", 302, b"Location: http://[\r\n"),
    "/busy": whole(b"later", 503, b"Retry-After: 7\r\n"),
    "/big-error": whole(b"x" * 100_000, 500),
    "/gzip": whole(gzip.compress(b"done"), headers=b"Content-Encoding: gzip\r\n"),
    "/bomb": whole(gzip.compress(bytes(30_000_000)), headers=b"Content-Encoding: gzip\r\n"),
    "/bad-gzip": whole(b"not gzip", headers=b"Content-Encoding: gzip\r\n"),
    "/half-gzip": whole(GZIP_START, headers=b"Content-Encoding: gzip\r\n"),
    "/two-gzips": whole(gzip.compress(b"a") * 2, headers=b"Content-Encoding: gzip\r\n"),
    "/tiny-chunks": OK
    + b"Transfer-Encoding: chunked\r\n\r\n"
    + b"1\r\nx\r\n" * 50_000
    + b"0\r\n\r\n",
    "/bare-lf": b"HTTP/1.1 200 OK\nContent-Length: 4\n\ndone",
    "/odd-headers": whole(b"done", headers=b"X-Folded: a\r\n b\r\nX-Control: \x01\r\n"),
    "/padded-chunks": OK + b"Transfer-Encoding: chunked\r\n\r\n4  \r\ndone\r\n0\r\n\r\n",
    "/two-lengths": whole(b"0\r\n\r\n", headers=b"Transfer-Encoding: chunked\r\n"),
    "/cut-spaced": OK + b"Content-Length : 10\r\n\r\nabc",
    "/then-close": whole(b"done"),
    "/cut-short": OK + b"Content-Length: 10\r\n\r\nabc",
    "/not-http": b"\x1b[2Jhello\r\n",
    "/silent-close": b"",
    "/cut-chunks": OK + b"Transfer-Encoding: chunked\r\n\r\n1\r\nx\r\n",
    "/upgrade": b"HTTP/1.1 101 X\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n",
    "/until-close": b"HTTP/1.0 200 OK\r\n\r\ndone",
    "/twice": whole(b"done") + whole(b"again", 500),
    "/then-junk": whole(b"done") + b"junk",
    "/asks-to-close": whole(b"done", headers=b"Connection: close\r\n"),
}
CLOSING = {"/then-close", "/not-http", "/silent-close", "/until-close"}
CLOSING |= {"/cut-short", "/cut-spaced", "/cut-chunks"}
# The start of the answer, what follows it for ever, and the pause between repeats.
ENDLESS = {
    "/endless": (OK + b"\r\n", b"x" * 8192, 0),
    "/endless-interim": (b"", b"HTTP/1.1 100 Continue\r\n\r\n" * 4096, 0),
    "/endless-gzip": (
        OK + b"Content-Encoding: gzip\r\n\r\n" + GZIP_START,
        EMPTY_DEFLATE_BLOCK * 4096,
        0,
    ),
    "/endless-trailer": (OK + b"Transfer-Encoding: chunked\r\n\r\n0\r\n", b"a: b\r\n" * 4096, 0),
    "/drip-headers": (OK + b"X-Slow: ", b"x", 0.02),
    "/drip-body": (OK + b"\r\n", b"x", 0.02),
}

# Sent before the task is read.
EARLY = {
    "/early": whole(b"too large", 413),
    "/early-until-close": b"HTTP/1.0 413 X\r\n\r\ntoo large",
    "/early-cut-short": b"HTTP/1.1 413 X\r\nContent-Length: 99\r\n\r\ntoo large",
    "/early-then-idle": whole(b"too large", 413),
    "/early-then-read": b"HTTP/1.0 413 X\r\n\r\ntoo large",
    "/accept-then-idle": whole(b"", 202),
    "/accept-then-read": whole(b"", 202),
    "/continue-then-read": b"HTTP/1.1 100 Continue\r\n\r\n",
}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.do_POST()

    def do_POST(self):
        if self.path in EARLY:
            self.answer_early()
            return
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.requests.append((self.path, self.headers, body, self.client_address))
        path = self.path.partition("?")[0]
        self.close_connection = path in CLOSING or path not in ANSWERS
        is_reused = sum(seen[3] == self.client_address for seen in self.server.requests) > 1
        if path.endswith("-if-reused"):
            path = path.removesuffix("-if-reused") if is_reused else "/"
        if path == "/hang":
            self.rfile.read(1)
        elif path == "/reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
        elif path in ENDLESS:
            start, piece, pause = ENDLESS[path]
            self.wfile.write(start)
            while not self.server.stopping.is_set():
                self.wfile.write(piece)
                time.sleep(pause)
        else:
            self.wfile.write(ANSWERS[path])

    def answer_early(self):
        self.close_connection = True
        self.wfile.write(EARLY[self.path])
        if self.path.endswith("-idle"):
            self.server.stopping.wait()
        elif self.path.endswith("-read"):
            left, checksum = int(self.headers["Content-Length"]), 0
            while piece := self.rfile.read(min(left, 65536)):
                left, checksum = left - len(piece), zlib.crc32(piece, checksum)
            self.server.checksums.put(checksum)
            if self.path == "/continue-then-read":
                self.wfile.write(whole(b"done"))

    def handle(self):
        with suppress(OSError):
            super().handle()


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.requests = []
        self.checksums = queue.SimpleQueue()
        self.stopping = threading.Event()
        self.closed = threading.Semaphore(0)

    def shutdown_request(self, request):
        super().shutdown_request(request)
        self.closed.release()

    def connections(self):
        return len({request[3] for request in self.requests})


@contextmanager
def serving(tls=None):
    with Server() as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()
